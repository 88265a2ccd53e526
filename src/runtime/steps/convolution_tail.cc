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

// A kernel saturates a scaled sum that leaves 32 bits, where some formats would have it wrap.
bool scaled_sums_may_wrap(const Convolution& problem, const std::vector<Scale>& scales) {
  const bool wide = problem.input == kernels::Element::kInt16;
  double largest = 0;
  for (const double bias : problem.bias) largest = std::max(largest, std::abs(bias));
  largest += static_cast<double>(problem.geometry.taps() * problem.geometry.inputs) * 255 *
             (wide ? 32768 : 255);
  if (!wide) largest = std::min(largest, 0x1p31);
  return std::any_of(scales.begin(), scales.end(), [&](Scale scale) {
    return largest * scale.multiplier / static_cast<double>(int64_t{1} << scale.shift) >=
           0x1p31 - 256;
  });
}

void absorb_rescale(const Selection& selection, Convolution& problem, Step& step) {
  const std::vector<int> path = path_to(selection, step, "RESCALE");
  if (path.empty()) return;
  const graph::Node& node = selection.node(path.back());
  const graph::TensorType& output = selection.type(node.outputs[0]);
  std::optional<ops::RescaleSpec> spec = ops::constant_rescale(selection.graph(), node);
  if (!spec || element_of(output) != problem.input) return;
  const int64_t channels = problem.geometry.output_channels();
  if (spec->scales.size() == 1) spec->scales.resize(channels, Scale{spec->scales[0]});
  if (std::ssize(spec->scales) != channels ||
      (!selection.graph().tosa_rules && scaled_sums_may_wrap(problem, spec->scales))) {
    return;
  }
  problem.output = problem.input;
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
