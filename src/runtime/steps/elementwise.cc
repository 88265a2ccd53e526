#include "kernels/elementwise/elementwise.h"

#include <algorithm>
#include <map>

#include "kernels/table/byte_table.h"
#include "runtime/steps/elementwise_lowering.h"
#include "runtime/steps/selectors.h"

namespace assay::runtime {
namespace {

using graph::ValueId;

// `root`, and the element-wise nodes of its shape whose results go only into it, in order.
std::vector<int> grow_region(const Selection& selection, int root) {
  const graph::Dataflow& dataflow = selection.dataflow();
  const Shape& shape = selection.type(selection.node(root).outputs[0]).shape;
  std::vector<int> region = {root};
  std::map<ValueId, size_t> reads_in_region;
  for (size_t next = 0; next < region.size(); ++next) {
    for (const ValueId input : selection.node(region[next]).inputs) {
      const int producer = dataflow.producer(input);
      if (selection.is_free(producer) &&
          ++reads_in_region[input] == dataflow.readers(input).size() &&
          !dataflow.is_output(input) && selection.type(input).shape == shape &&
          lowers_to_elementwise(selection.graph(), selection.node(producer))) {
        region.push_back(producer);
      }
    }
  }
  std::ranges::sort(region);
  return region;
}

}  // namespace

std::optional<Step> select_elementwise(const Selection& selection, int node) {
  if (!lowers_to_elementwise(selection.graph(), selection.node(node))) return std::nullopt;
  const std::vector<int> region = grow_region(selection, node);
  std::vector<const graph::Node*> nodes;
  nodes.reserve(region.size());
  for (const int index : region) nodes.push_back(&selection.node(index));
  const LoweredRegion lowered = lower_to_elementwise(selection.graph(), nodes);
  return Step{region, lowered.inputs, selection.node(node).outputs,
              kernels::make_elementwise(lowered.program, selection.threads())};
}

std::optional<Step> select_byte_table(const Selection& selection, int node) {
  const graph::Node& lookup = selection.node(node);
  if (lookup.op != "TABLE") return std::nullopt;
  const ops::Operand entries = selection.operand(lookup.inputs[1]);
  kernels::ByteTable table;
  if (!entries.known() || entries.dtype() != DType::kInt8 || entries.size() != std::ssize(table)) {
    return std::nullopt;
  }
  std::ranges::copy(entries.as<const int8_t>(), table.begin());
  const int64_t count = selection.type(lookup.inputs[0]).size();
  return selection.step_on_first_input(node, kernels::make_byte_table(table, count));
}

}  // namespace assay::runtime
