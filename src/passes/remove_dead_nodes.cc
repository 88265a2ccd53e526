#include <algorithm>

#include "ops/validate.h"
#include "passes/passes.h"

namespace assay::passes {

void remove_dead_nodes(graph::Graph& graph) {
  std::vector<bool> needed(graph.values.size());
  const auto is_needed = [&](graph::ValueId id) { return needed[id]; };
  for (graph::Subgraph& subgraph : graph.subgraphs) {
    for (const graph::ValueId id : subgraph.outputs) needed[id] = true;
    std::vector<graph::Node>& nodes = subgraph.nodes;
    auto kept = nodes.rbegin();
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
      if (std::none_of(node->outputs.begin(), node->outputs.end(), is_needed) &&
          !ops::has_effects(*node) && !node->is_checked) {
        continue;
      }
      for (const graph::ValueId id : node->inputs) needed[id] = true;
      if (kept != node) *kept = std::move(*node);
      ++kept;
    }
    nodes.erase(nodes.begin(), kept.base());
  }
}

}  // namespace assay::passes
