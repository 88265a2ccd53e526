#include "kernels/matmul/wide_matmul.h"

#include "runtime/steps/selectors.h"

namespace assay::runtime {

std::optional<Step> select_wide_matmul(const Selection& selection, int index) {
  const graph::Node& node = selection.node(index);
  if (node.op != "MATMUL" && node.op != "MATMUL_T") return std::nullopt;
  const graph::TensorType& left = selection.type(node.inputs[0]);
  const graph::TensorType& right = selection.type(node.inputs[1]);
  if (right.dtype != DType::kInt16 || left.size() == 0 || right.size() == 0) return std::nullopt;
  for (const graph::ValueId zero_point : {node.inputs[2], node.inputs[3]}) {
    const ops::Operand operand = selection.operand(zero_point);
    if (!operand.known() || operand.integer(0) != 0) return std::nullopt;
  }
  const graph::TensorType& output = selection.type(node.outputs[0]);
  kernels::WideMatmul matmul{.depth = left.shape.back(),
                             .columns = output.shape.back(),
                             .transposed = node.op == "MATMUL_T"};
  matmul.batch = right.size() / (matmul.depth * matmul.columns);
  matmul.rows = output.size() / (matmul.batch * matmul.columns);
  // The only broadcast that it has is of one right-hand matrix to all.
  if (left.size() != matmul.batch * matmul.rows * matmul.depth ||
      (matmul.batch != 1 && matmul.rows != output.shape.end()[-2])) {
    return std::nullopt;
  }
  std::unique_ptr<kernels::Kernel> kernel = kernels::make_wide_matmul(matmul, selection.threads());
  if (!kernel) return std::nullopt;
  return Step{{index}, {node.inputs[0], node.inputs[1]}, node.outputs, std::move(kernel)};
}

}  // namespace assay::runtime
