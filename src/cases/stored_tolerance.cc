#include "cases/stored_tolerance.h"

#include "ops/operator.h"

namespace assay::cases {
namespace {

bool rounds(const graph::Graph& graph, const graph::Node& node) {
  if (node.outputs.empty() || ops::has_trait(node.op, ops::kNeverRounds)) return false;
  if (node.op == Op::kResize && node.attributes.get(attr::kMode) != ResizeMode::kBilinear)
    return false;
  return is_float(graph.values[node.outputs[0]].type.dtype);
}

}  // namespace

std::vector<const graph::Node*> rounding_nodes(const graph::Graph& graph) {
  std::vector<const graph::Node*> nodes;
  for (const graph::Subgraph& subgraph : graph.subgraphs) {
    for (const graph::Node& node : subgraph.nodes) {
      if (rounds(graph, node)) nodes.push_back(&node);
    }
  }
  return nodes;
}

Tolerance stored_tolerance(const graph::Graph& graph, const TensorView& expected) {
  std::vector<const graph::Node*> inexact = rounding_nodes(graph);
  const size_t rounding = inexact.size();
  std::erase_if(inexact, [](const graph::Node* node) {
    return ops::has_trait(node->op, ops::kCorrectlyRounded);
  });
  const bool is_one_branch = graph.subgraphs.size() > 1 && rounding < graph.subgraphs.size();
  if (inexact.empty() && (rounding <= 1 || is_one_branch)) return {};
  if (rounding > 1) return tolerance_of_sums(expected);
  const graph::Node& node = *inexact.front();
  if (node.op == Op::kReciprocal || node.op == Op::kRsqrt) return {.ulps = 3};
  if (ops::has_trait(node.op, ops::kTranscendental)) return {.ulps = 7};
  if (node.op == Op::kReduceProduct) {
    const Shape& shape = graph.values[node.inputs[0]].type.shape;
    return {.ulps = static_cast<double>(shape.at(node.attributes.get(attr::kAxis)) + 3)};
  }
  return tolerance_of_sums(expected);
}

}  // namespace assay::cases
