#include "runtime/steps/convolution_tail.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "ops/families/rescale.h"
#include "runtime/steps/elements.h"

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

void absorb_clamp(const Selection& selection, Convolution& problem, Step& step) {
  const std::vector<int> path = path_to(selection, step, "CLAMP");
  if (path.empty()) return;
  const graph::Attributes& attributes = selection.node(path.back()).attributes;
  const double min = attributes.real("min_val");
  const double max = attributes.real("max_val");
  if (problem.requantization) {
    problem.requantization->min = static_cast<int32_t>(min);
    problem.requantization->max = static_cast<int32_t>(max);
  } else if (problem.is_float() && attributes.text("nan_mode") != "IGNORE") {
    problem.min = static_cast<float>(min);
    problem.max = static_cast<float>(max);
  } else {
    return;
  }
  extend(selection, path, step);
}

}  // namespace

void absorb_tail(const Selection& selection, Convolution& problem, Step& step) {
  if (!problem.is_float()) absorb_rescale(selection, problem, step);
  absorb_clamp(selection, problem, step);
}

}  // namespace assay::runtime
