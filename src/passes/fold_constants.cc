#include <algorithm>

#include "base/fail.h"
#include "ops/validate.h"
#include "passes/passes.h"

namespace assay::passes {
namespace {

// The nodes that widen an int8 constant for arithmetic with a tensor that is not one. Kernels take
// the int8, which is also a quarter of the size.
std::vector<bool> find_widenings(const graph::Graph& graph, const graph::Subgraph& subgraph) {
  std::vector<bool> varies(graph.values.size());
  for (const graph::ValueId input : subgraph.inputs) varies[input] = true;
  std::vector<int> widening(graph.values.size(), graph::kNone);  // That a value comes from.
  std::vector<bool> found(subgraph.nodes.size());
  for (int index = 0; index < std::ssize(subgraph.nodes); ++index) {
    const graph::Node& node = subgraph.nodes[index];
    if (std::ranges::any_of(node.inputs, [&](graph::ValueId id) { return varies[id]; })) {
      for (const graph::ValueId output : node.outputs) varies[output] = true;
      if (node.op != "ADD" && node.op != "SUB" && node.op != "MUL") continue;
      for (const graph::ValueId input : node.inputs) {
        if (widening[input] != graph::kNone) found[widening[input]] = true;
      }
    } else if (node.op == "RESCALE" || node.op == "RESHAPE") {
      const graph::TensorType& input = graph.values[node.inputs[0]].type;
      if (graph.values[node.outputs[0]].type.dtype != DType::kInt32 || input.size() == 1) continue;
      widening[node.outputs[0]] = input.dtype == DType::kInt8 ? index : widening[node.inputs[0]];
    }
  }
  return found;
}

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
    kept.reserve(subgraph.nodes.size());
    const std::vector<bool> widenings = find_widenings(graph, subgraph);
    for (size_t index = 0; index < subgraph.nodes.size(); ++index) {
      graph::Node& node = subgraph.nodes[index];
      if (widenings[index] || !fold(graph, node)) kept.push_back(std::move(node));
    }
    subgraph.nodes = std::move(kept);
  }
}

}  // namespace assay::passes
