#include "kernels/elementwise/elementwise.h"

#include <algorithm>
#include <map>

#include "kernels/elementwise/wide_rescale.h"
#include "kernels/table/byte_table.h"
#include "kernels/table/word_table.h"
#include "ops/families/rescale.h"
#include "runtime/steps/elements.h"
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

std::optional<Step> select_wide_rescale(const Selection& selection, int node) {
  const graph::Node& rescale = selection.node(node);
  if (rescale.op != "RESCALE") return std::nullopt;
  const graph::TensorType& input = selection.type(rescale.inputs[0]);
  if (input.dtype != DType::kInt48 || input.size() == 0) return std::nullopt;
  const std::optional<ops::RescaleSpec> spec = ops::constant_rescale(selection.graph(), rescale);
  if (!spec) return std::nullopt;
  const kernels::WideRescale problem{input.size() / std::ssize(spec->scales), spec->scales,
                                     static_cast<int32_t>(spec->output_zp),
                                     *element_of(selection.type(rescale.outputs[0]))};
  return selection.step_on_first_input(node, kernels::make_wide_rescale(problem));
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

std::optional<Step> select_word_table(const Selection& selection, int node) {
  const graph::Node& lookup = selection.node(node);
  if (lookup.op != "WIDE_TABLE") return std::nullopt;
  return Step{{node},
              lookup.inputs,
              lookup.outputs,
              kernels::make_word_table(selection.type(lookup.inputs[0]).size())};
}

}  // namespace assay::runtime
