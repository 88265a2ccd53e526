#include "passes/value_ranges.h"

#include "ops/validate.h"

namespace assay::passes {

using ops::Interval;

ValueRanges::ValueRanges(const graph::Graph& graph, ops::Weights weights) : graph_(graph) {
  ranges_.reserve(graph.values.size());
  for (const graph::Value& value : graph.values) ranges_.push_back(Interval::of(value.type.dtype));
  for (const graph::Subgraph& subgraph : graph.subgraphs) {
    std::vector<Proof>& proofs = proofs_.emplace_back(subgraph.nodes.size());
    for (size_t index = 0; index < subgraph.nodes.size(); ++index) {
      const graph::Node& node = subgraph.nodes[index];
      if (ops::has_effects(node)) continue;
      const std::vector<ops::Operand> inputs = ops::constant_operands(graph, node);
      const ops::NodeRange range = ops::bound_node(
          {graph, node, inputs}, [&](size_t input) { return of(node.inputs[input]); }, weights);
      ranges_[node.outputs[0]] = range.values;
      proofs[index] = {range.is_proven, range.demand};
      proves_all_ = proves_all_ && range.is_proven;
    }
  }
}

Interval ValueRanges::of(graph::ValueId value) const {
  return ops::range_of_constant(graph_.values[value], ranges_[value]);
}

void mark_checked_nodes(graph::Graph& graph) {
  // Types alone prove most networks, and spare a pass over the weights.
  if (ValueRanges(graph, ops::Weights::kAssumed).proves_all()) return;
  const ValueRanges ranges(graph);
  for (size_t subgraph = 0; subgraph < graph.subgraphs.size(); ++subgraph) {
    std::vector<graph::Node>& nodes = graph.subgraphs[subgraph].nodes;
    for (size_t index = 0; index < nodes.size(); ++index) {
      // A node with effects runs its reference loop in any case.
      nodes[index].is_checked =
          !ranges.is_proven(subgraph, index) && !ops::has_effects(nodes[index]);
    }
  }
}

}  // namespace assay::passes
