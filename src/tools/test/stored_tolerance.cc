#include "tools/test/stored_tolerance.h"

#include <algorithm>

#include "base/text.h"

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

bool is_among(const graph::Node& node, std::string_view operators) {
  const std::vector<std::string_view> names = split(operators, " ");
  return std::find(names.begin(), names.end(), node.op) != names.end();
}

bool rounds(const graph::Graph& graph, const graph::Node& node) {
  if (node.op == "CONST" || node.outputs.empty() || is_among(node, kMoving)) return false;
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
      if (!is_among(node, kCorrectlyRounded)) inexact.push_back(&node);
    }
  }
  const bool is_one_branch = graph.subgraphs.size() > 1 && rounding < graph.subgraphs.size();
  if (inexact.empty() && (rounding <= 1 || is_one_branch)) return {};
  if (rounding > 1) return tolerance_of_sums(expected);
  const graph::Node& node = *inexact.front();
  if (is_among(node, kReciprocals)) return {.ulps = 3};
  if (is_among(node, kFunctions)) return {.ulps = 7};
  if (node.op == "REDUCE_PRODUCT") {
    const Shape& shape = graph.values[node.inputs[0]].type.shape;
    return {.ulps = static_cast<double>(shape.at(node.attributes.integer("axis")) + 3)};
  }
  return tolerance_of_sums(expected);
}

}  // namespace assay::tools
