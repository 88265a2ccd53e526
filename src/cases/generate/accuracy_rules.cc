#include "cases/generate/accuracy_rules.h"

#include <algorithm>
#include <numbers>

#include "base/parse.h"
#include "cases/stored_tolerance.h"
#include "ops/accuracy.h"
#include "ops/attributes.h"
#include "ops/operator.h"

namespace assay::cases {
namespace {

Compliance ulps(double count) { return {"ULP", {{"ulp", count}}}; }

// The limit on the errors' variance holds for TOSA's own data sets, and is left open here.
Compliance dot_product(int64_t terms, double errors_per_term = 2) {
  const auto count = static_cast<double>(terms);
  const double bound = errors_per_term * count;
  return {
      "DOT_PRODUCT",
      {{"s", 0}, {"ksb", count}, {"abs_bound", bound}, {"variance_error_bound", bound * bound}}};
}

Compliance relative(double largest, double scale, double ulp_bound) {
  return {"MAX_RELATIVE", {{"max", largest}, {"scale", scale}, {"ulp_bound", ulp_bound}}};
}

Compliance periodic(double base, double least) {
  return {"ABS_ERROR",
          {{"base_bound", base},
           {"bound_as_magnitude", 1},
           {"normal_divisor", 2},
           {"max_compare", least}}};
}

Compliance rule_of(const graph::Graph& graph, const graph::Node& node, double largest) {
  const auto type = [&](size_t input) { return graph.values[node.inputs[input]].type; };
  const auto along_axis = [&] { return type(0).shape[node.attributes.get(attr::kAxis)]; };
  const bool is_wide = type(0).dtype == DType::kFloat32;
  switch (node.op) {
    case Op::kConv2d:
    case Op::kConv3d:
      return dot_product(type(1).size() / type(1).shape[0] + 1);
    case Op::kTransposeConv2d:
      return dot_product(type(1).size() / type(1).shape[0] + 1, 6);
    case Op::kDepthwiseConv2d:
      return dot_product(type(1).shape[0] * type(1).shape[1] + 1);
    case Op::kMatmul:
      return dot_product(type(0).shape.back());
    case Op::kAvgPool2d:
      return dot_product(graph::element_count(node.attributes.get(attr::kKernel)));
    case Op::kReduceSum:
      return dot_product(along_axis());
    case Op::kFft2d:
    case Op::kRfft2d:
      return dot_product(type(0).size() / type(0).shape[0] * std::ssize(node.inputs), 6);
    case Op::kReduceProduct:
      return {"REDUCE_PRODUCT", {{"n", along_axis()}}};
    case Op::kResize:
      return relative(largest, 0.006, 20);
    case Op::kCast:
      return {"ULP", {{"ulp", 0.5}, {"ulp_lower", 1}}};
    case Op::kSub:
    case Op::kMul:
    case Op::kReciprocal:
      return ulps(1);
    case Op::kRsqrt:
      return ulps(2);
    case Op::kErf:
      return ulps(5);
    case Op::kPow:
      return {"PRECOMPUTED"};
    case Op::kExp:
      return {"ABS_ERROR", {{"base_bound", is_wide ? 3 : 1}}};
    case Op::kLog:
      return {"ABS_ERROR", {{"lower_bound", 0.5}}};
    case Op::kSigmoid:
      return {"ABS_ERROR"};
    case Op::kTanh:
      return {"ABS_ERROR", {{"lower_bound", 0.5}, {"base_bound", is_wide ? 12 : 4}}};
    case Op::kSin:
      return periodic(2, std::numbers::pi * ops::FloatTraits(type(0).dtype).smallest_normal);
    case Op::kCos:
      return periodic(1, 0);
    default:
      return ulps(0.5);
  }
}

}  // namespace

Compliance accuracy_rule(const graph::Graph& graph, const std::vector<Tensor>& inputs,
                         const Tensor& output) {
  const std::vector<const graph::Node*> rounding = rounding_nodes(graph);
  if (rounding.empty()) return {"EXACT"};
  const std::vector<graph::Node>& nodes = graph.main().nodes;
  double largest = std::max(1.0, largest_magnitude(output));
  for (const Tensor& input : inputs) {
    if (is_float(input.dtype())) largest = std::max(largest, largest_magnitude(input));
  }
  if (nodes.size() == 1 && rounding[0] == &nodes[0]) return rule_of(graph, nodes[0], largest);
  const double share =
      tolerance_of_sums(output).absolute / std::max(1.0, largest_magnitude(output));
  return relative(largest, share, 0);
}

bool needs_bounds(const Compliance& rule) {
  return lists("DOT_PRODUCT ABS_ERROR PRECOMPUTED", rule.mode);
}

}  // namespace assay::cases
