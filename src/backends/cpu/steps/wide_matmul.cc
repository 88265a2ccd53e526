#include "kernels/matmul/wide_matmul.h"

#include "backends/cpu/steps/geometry.h"
#include "backends/cpu/steps/selectors.h"

namespace assay::cpu {

std::optional<Step> select_wide_matmul(const Selection& selection, int index) {
  const graph::Node& node = selection.node(index);
  if (node.op != Op::kMatmul && node.op != Op::kMatmulT) return std::nullopt;
  const graph::TensorType& left = selection.type(node.inputs[0]);
  const graph::TensorType& right = selection.type(node.inputs[1]);
  if (right.dtype != DType::kInt16 || left.size() == 0 || right.size() == 0) return std::nullopt;
  for (const graph::ValueId zero_point : {node.inputs[2], node.inputs[3]}) {
    const ops::Operand operand = selection.operand(zero_point);
    if (!operand.known() || operand.integer(0) != 0) return std::nullopt;
  }
  const std::optional<kernels::ConvGeometry> geometry = product_geometry(selection.graph(), node);
  if (!geometry) return std::nullopt;
  const kernels::WideMatmul matmul{.batch = geometry->batch,
                                   .rows = geometry->height().input,
                                   .depth = geometry->inputs,
                                   .columns = geometry->outputs,
                                   .transposed = node.op == Op::kMatmulT};
  return step_of({{index}, {node.inputs[0], node.inputs[1]}, node.outputs},
                 kernels::make_wide_matmul(matmul, selection.threads()));
}

}  // namespace assay::cpu
