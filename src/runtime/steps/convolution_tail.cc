#include "runtime/steps/convolution_tail.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "ops/families/rescale.h"
#include "runtime/steps/elements.h"
#include "runtime/steps/quantized_arithmetic.h"

namespace assay::runtime {
namespace {

using graph::kNone;
using kernels::Convolution;

// The `op` node that alone reads the step's output, after any RESHAPEs on the way; or nothing.
std::vector<int> path_to(const Selection& selection, const Step& step, std::string_view op) {
  std::vector<int> path;
  for (graph::ValueId value = step.outputs[0];; value = selection.node(path.back()).outputs[0]) {
    if (const int node = selection.fusable_reader(value, op); node != kNone) {
      path.push_back(node);
      return path;
    }
    path.push_back(selection.fusable_reader(value, "RESHAPE"));
    if (path.back() == kNone) return {};
  }
}

void extend(const Selection& selection, const std::vector<int>& path, Step& step) {
  step.nodes.insert(step.nodes.end(), path.begin(), path.end());
  step.outputs = selection.node(path.back()).outputs;
}

// Kernels saturate what scaling makes very large. That is not exact for an int32 output, nor where
// a format has scaled sums wrap.
bool scales_exactly(const Convolution& problem, const std::vector<Scale>& scales,
                    kernels::Element output, bool wraps) {
  double factor = 0;
  for (const Scale scale : scales)
    factor = std::max(factor, std::ldexp(scale.multiplier, -scale.shift));
  if (output == kernels::Element::kInt32 && factor >= 0.5) return false;
  const double largest_product = 255.0 * (problem.input == kernels::Element::kInt16 ? 32768 : 255);
  const double largest_sum =
      problem.largest_bias() +
      largest_product * static_cast<double>(problem.geometry.taps() * problem.geometry.inputs);
  return !wraps || std::min(largest_sum, std::exp2(problem.sum_bits - 1)) * factor < 0x1p31 - 256;
}

// A RESCALE from int48 to int32 that does not scale keeps the low bits, as a 32-bit sum does.
void absorb_narrowing(const Selection& selection, Convolution& problem, Step& step) {
  const std::vector<int> path = path_to(selection, step, "RESCALE");
  if (problem.sum_bits != 48 || path.empty() || problem.largest_bias() > INT32_MAX) return;
  const graph::Node& node = selection.node(path.back());
  const std::optional<ops::RescaleSpec> spec = ops::constant_rescale(selection.graph(), node);
  if (!spec || selection.type(node.outputs[0]).dtype != DType::kInt32 ||
      !std::ranges::all_of(spec->scales, &Scale::is_one)) {
    return;
  }
  problem.sum_bits = 32;
  problem.output = kernels::Element::kInt32;
  extend(selection, path, step);
}

void absorb_rescale(const Selection& selection, Convolution& problem, Step& step) {
  const std::vector<int> path = path_to(selection, step, "RESCALE");
  if (path.empty()) return;
  const graph::Node& node = selection.node(path.back());
  const graph::TensorType& output = selection.type(node.outputs[0]);
  std::optional<ops::RescaleSpec> spec = ops::constant_rescale(selection.graph(), node);
  const std::optional<kernels::Element> element = element_of(output);
  if (!spec || !element) return;
  const int64_t channels = problem.geometry.output_channels();
  if (spec->scales.size() == 1) spec->scales.resize(channels, Scale{spec->scales[0]});
  if (std::ssize(spec->scales) != channels ||
      !scales_exactly(problem, spec->scales, *element, !selection.graph().tosa_rules)) {
    return;
  }
  problem.output = *element;
  problem.requantization = {std::move(spec->scales), spec->rounding,
                            static_cast<int32_t>(spec->output_zp),
                            static_cast<int32_t>(graph::lowest_integer(output.dtype)),
                            static_cast<int32_t>(graph::highest_integer(output.dtype))};
  extend(selection, path, step);
}

// A CLAMP that a NaN passes, unless the values are integers.
struct Bounds {
  std::vector<int> path;  // Empty if there is none.
  double min = -HUGE_VAL;
  double max = HUGE_VAL;
};

Bounds find_clamp(const Selection& selection, const Step& step) {
  std::vector<int> path = path_to(selection, step, "CLAMP");
  if (path.empty()) return {};
  const graph::Attributes& attributes = selection.node(path.back()).attributes;
  if (is_float(selection.type(step.outputs[0]).dtype) && attributes.text("nan_mode") == "IGNORE")
    return {};
  return {std::move(path), attributes.real("min_val"), attributes.real("max_val")};
}

void absorb_clamp(const Selection& selection, Convolution& problem, Step& step) {
  const auto [path, min, max] = find_clamp(selection, step);
  if (path.empty()) return;
  if (problem.requantization) {
    problem.requantization->min = static_cast<int32_t>(min);
    problem.requantization->max = static_cast<int32_t>(max);
  } else if (problem.is_float()) {
    problem.min = static_cast<float>(min);
    problem.max = static_cast<float>(max);
  } else {
    return;
  }
  extend(selection, path, step);
}

void absorb_float_add(const Selection& selection, Convolution& problem, Step& step) {
  const std::vector<int> path = path_to(selection, step, "ADD");
  if (path.empty()) return;
  const std::vector<graph::ValueId>& terms = selection.node(path.back()).inputs;
  const graph::ValueId ours =
      path.size() == 1 ? step.outputs[0] : selection.node(path.end()[-2]).outputs[0];
  if (terms[0] == terms[1] || selection.type(terms[0]) != selection.type(terms[1])) return;
  step.inputs.push_back(terms[terms[0] == ours ? 1 : 0]);
  extend(selection, path, step);
  const Bounds bounds = find_clamp(selection, step);
  if (!bounds.path.empty()) extend(selection, bounds.path, step);
  problem.residual =
      kernels::float_residual(static_cast<float>(bounds.min), static_cast<float>(bounds.max));
}

void absorb_quantized_add(const Selection& selection, Convolution& problem, Step& step) {
  std::vector<int> reshapes = path_to(selection, step, "RESCALE");
  if (reshapes.empty()) return;
  int node = reshapes.back();
  reshapes.pop_back();
  const graph::ValueId ours = selection.node(node).inputs[0];
  while (selection.is_free(node) && selection.node(node).op == "RESCALE") {
    node = selection.dataflow().sole_reader(selection.node(node).outputs[0]);
  }
  std::optional<QuantizedAddMatch> match =
      selection.is_free(node) ? match_quantized_add(selection, node) : std::nullopt;
  if (!match || match->add.repetitions[0].times * match->add.repetitions[1].times != 1) return;
  std::vector<graph::ValueId>& terms = match->step.inputs;
  if (terms[1] == ours) {
    std::swap(terms[0], terms[1]);
    std::swap(match->add.terms[0], match->add.terms[1]);
  }
  if (terms[0] != ours) return;
  problem.residual = kernels::quantized_residual(match->add);
  if (!problem.residual) return;
  step.inputs.push_back(terms[1]);
  step.nodes.insert(step.nodes.end(), reshapes.begin(), reshapes.end());
  step.nodes.insert(step.nodes.end(), match->step.nodes.begin(), match->step.nodes.end());
  step.outputs = match->step.outputs;
}

}  // namespace

void absorb_residual(const Selection& selection, Convolution& problem, Step& step) {
  if (problem.output != problem.input) return;
  if (problem.output == kernels::Element::kInt8) absorb_quantized_add(selection, problem, step);
  if (problem.output == kernels::Element::kFloat32) absorb_float_add(selection, problem, step);
}

void absorb_tail(const Selection& selection, Convolution& problem, Step& step) {
  absorb_narrowing(selection, problem, step);
  if (!problem.is_float()) absorb_rescale(selection, problem, step);
  absorb_clamp(selection, problem, step);
}

}  // namespace assay::runtime
