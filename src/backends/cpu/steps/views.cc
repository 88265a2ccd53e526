#include "backends/cpu/steps/selectors.h"
#include "fusion/layout.h"

namespace assay::cpu {

std::optional<Step> select_view(const Selection& selection, int index) {
  // A view keeps all of its source alive, so only a small tensor is worth slicing in this way.
  constexpr size_t kMostSourceBytesForEachReader = 16 << 10;
  const std::optional<size_t> offset = fusion::match_view(selection, index);
  if (!offset) return std::nullopt;
  const graph::Node& node = selection.node(index);
  const size_t readers = selection.dataflow().readers(node.inputs[0]).size();
  if (node.op == Op::kSlice &&
      selection.type(node.inputs[0]).bytes() > readers * kMostSourceBytesForEachReader) {
    return std::nullopt;
  }
  return Step{selection.on_first_input(index), nullptr, offset};
}

}  // namespace assay::cpu
