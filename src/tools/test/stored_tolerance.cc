#include "tools/test/stored_tolerance.h"

#include "base/parse.h"

namespace assay::tools {
namespace {

// They move or choose values, and never round.
constexpr std::string_view kMoving =
    "ABS CEIL CLAMP CONCAT COND_IF FLOOR GATHER IDENTITY MAXIMUM MAX_POOL2D MINIMUM NEGATE PAD "
    "REDUCE_MAX REDUCE_MIN RESHAPE REVERSE SCATTER SELECT SLICE TILE TRANSPOSE VARIABLE_READ "
    "VARIABLE_WRITE WHILE_LOOP";
constexpr std::string_view kCorrectlyRounded = "ADD CAST MUL SUB";
constexpr std::string_view kReciprocals = "RECIPROCAL RSQRT";
constexpr std::string_view kFunctions = "ERF EXP IEEE_POW LOG POW SIGMOID TANH";

bool rounds(const graph::Graph& graph, const graph::Node& node) {
  if (node.op == "CONST" || node.outputs.empty() || lists(kMoving, node.op)) return false;
  if (node.op == "RESIZE" && node.attributes.text("mode") != "BILINEAR") return false;
  return is_float(graph.values[node.outputs[0]].type.dtype);
}

}  // namespace

Tolerance stored_tolerance(const graph::Graph& graph, const TensorView& expected) {
  std::vector<const graph::Node*> inexact;
  size_t rounding = 0;
  for (const graph::Subgraph& subgraph : graph.subgraphs) {
    for (const graph::Node& node : subgraph.nodes) {
      if (!rounds(graph, node)) continue;
      ++rounding;
      if (!lists(kCorrectlyRounded, node.op)) inexact.push_back(&node);
    }
  }
  const bool is_one_branch = graph.subgraphs.size() > 1 && rounding < graph.subgraphs.size();
  if (inexact.empty() && (rounding <= 1 || is_one_branch)) return {};
  if (rounding > 1) return tolerance_of_sums(expected);
  const graph::Node& node = *inexact.front();
  if (lists(kReciprocals, node.op)) return {.ulps = 3};
  if (lists(kFunctions, node.op)) return {.ulps = 7};
  if (node.op == "REDUCE_PRODUCT") {
    const Shape& shape = graph.values[node.inputs[0]].type.shape;
    return {.ulps = static_cast<double>(shape.at(node.attributes.integer("axis")) + 3)};
  }
  return tolerance_of_sums(expected);
}

}  // namespace assay::tools
