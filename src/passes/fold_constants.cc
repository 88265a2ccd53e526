#include <algorithm>

#include "base/fail.h"
#include "ops/validate.h"
#include "passes/passes.h"

namespace assay::passes {
namespace {

bool fold(graph::Graph& graph, const graph::Node& node) {
  const auto is_constant = [&](graph::ValueId id) { return graph.values[id].is_constant(); };
  if (!std::all_of(node.inputs.begin(), node.inputs.end(), is_constant) || ops::has_effects(node)) {
    return false;
  }
  if (node.op == "RESHAPE" || node.op == "IDENTITY") {
    graph.values[node.outputs[0]].data = graph.values[node.inputs[0]].data;
    return true;
  }
  try {
    ops::evaluate(graph, node);
    return true;
  } catch (const UnpredictableError&) {
    return false;  // That counts only if a run gets here.
  } catch (const Error&) {
    rethrow_in(describe(graph, node));
  }
}

}  // namespace

void fold_constants(graph::Graph& graph) {
  for (graph::Subgraph& subgraph : graph.subgraphs) {
    std::vector<graph::Node> kept;
    for (graph::Node& node : subgraph.nodes) {
      if (!fold(graph, node)) kept.push_back(std::move(node));
    }
    subgraph.nodes = std::move(kept);
  }
}

}  // namespace assay::passes
