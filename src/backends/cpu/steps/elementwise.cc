#include "kernels/elementwise/elementwise.h"

#include <algorithm>

#include "backends/cpu/steps/elementwise_lowering.h"
#include "backends/cpu/steps/selectors.h"
#include "fusion/region.h"
#include "kernels/table/byte_table.h"

namespace assay::cpu {

std::optional<Step> select_elementwise(const Selection& selection, int node) {
  const auto lowers = [&](const graph::Node& each) {
    return lowers_to_elementwise(selection.graph(), each);
  };
  if (!lowers(selection.node(node))) return std::nullopt;
  const std::vector<int> region = fusion::match_region(selection, node, lowers);
  std::vector<const graph::Node*> nodes;
  nodes.reserve(region.size());
  for (const int index : region) nodes.push_back(&selection.node(index));
  const LoweredRegion lowered = lower_to_elementwise(selection.graph(), nodes);
  return Step{{region, lowered.inputs, selection.node(node).outputs},
              kernels::make_elementwise(lowered.program, selection.threads())};
}

std::optional<Step> select_byte_table(const Selection& selection, int node) {
  const graph::Node& lookup = selection.node(node);
  if (lookup.op != Op::kTable) return std::nullopt;
  const ops::Operand entries = selection.operand(lookup.inputs[1]);
  kernels::ByteTable table;
  if (!entries.known() || entries.dtype() != DType::kInt8 || entries.size() != std::ssize(table)) {
    return std::nullopt;
  }
  std::ranges::copy(entries.as<const int8_t>(), table.begin());
  const int64_t count = selection.type(lookup.inputs[0]).size();
  return step_of(selection.on_first_input(node), kernels::make_byte_table(table, count));
}

}  // namespace assay::cpu
