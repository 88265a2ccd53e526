#include "kernels/softmax/softmax.h"

#include <algorithm>

#include "backends/cpu/steps/elements.h"
#include "backends/cpu/steps/selectors.h"

namespace assay::cpu {

std::optional<Step> select_softmax(const Selection& selection, int index) {
  const graph::Node& node = selection.node(index);
  if (node.op != Op::kQuantizedSoftmax) return std::nullopt;
  const graph::TensorType& output = selection.type(node.outputs[0]);
  const ops::Operand table = selection.operand(node.inputs[1]);
  if (!table.known() || output.size() == 0) return std::nullopt;
  const std::span exponentials = table.as<const int32_t>();
  if (exponentials[0] < 1 << 30 || std::ranges::min(exponentials) < 0) return std::nullopt;

  kernels::QuantizedSoftmax softmax{.rows = output.size() / output.shape.back(),
                                    .length = output.shape.back(),
                                    .output = *element_of(output)};
  std::ranges::copy(exponentials, softmax.exponentials.begin());
  return step_of(selection.on_first_input(index),
                 kernels::make_quantized_softmax(softmax, selection.threads()));
}

}  // namespace assay::cpu
