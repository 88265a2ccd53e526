#include "ops/families/gradient.h"

#include <algorithm>

#include "ops/bounds.h"
#include "ops/families.h"

namespace assay::ops {
namespace {

enum GradientInput { kOutputGradient, kForwardWeight = 1, kForwardInput = 1 };

void check_operands(const Check& check) {
  check.expect_rank(kOutputGradient, 3, 5);
  const Operand& gradient = check.input(kOutputGradient);
  const int spatial_rank = gradient.rank() - 2;
  check.expect_rank(1, gradient.rank());
  check.error_if(gradient.size() == 0 || check.input(1).size() == 0, "no operand may be empty");
  check.list(attr::kPad, 2 * int64_t{spatial_rank});
  for (const auto& key : {attr::kStride, attr::kDilation}) {
    for (const int64_t value : check.list(key, spatial_rank)) {
      check.error_if(value < 1, "{} must be at least 1, but is {}", key.name, value);
    }
  }
  const int64_t groups = check.attributes().get(attr::kGroups);
  check.error_if(groups < 1 || gradient.shape().back() % groups != 0,
                 "groups must divide the {} output channels, but is {}", gradient.shape().back(),
                 groups);
}

// Checks that the forward convolution has the given outputs, and lists `size` of each axis.
Shape spatial_sizes(Check& check, const ConvolutionGeometry& geometry, int64_t WindowAxis::* size) {
  const Operand& gradient = check.input(kOutputGradient);
  Shape sizes;
  for (int i = 1; i < gradient.rank() - 1; ++i) {
    const WindowAxis& axis = geometry.axes[i + 4 - gradient.rank()];
    check.error_if(axis.input < 1 || check_cropping_window(check, axis) != gradient.dim(i),
                   "no convolution with these attributes has {} outputs along axis {}",
                   gradient.dim(i), i);
    sizes.push_back(axis.*size);
  }
  return sizes;
}

Shape between(int64_t first, Shape middle, int64_t last) {
  middle.insert(middle.begin(), first);
  middle.push_back(last);
  return middle;
}

void check_input_gradient(Check& check) {
  check_operands(check);
  const int64_t outputs = check.input(kOutputGradient).shape().back();
  check.error_if(check.input(kForwardWeight).dim(0) != outputs,
                 "the gradient has {} channels, but the weights are for {}", outputs,
                 check.input(kForwardWeight).dim(0));
  const ConvolutionGeometry geometry = forward_geometry(check);
  check.infer(between(geometry.batch, spatial_sizes(check, geometry, &WindowAxis::input),
                      geometry.groups * geometry.group_inputs));
}

void check_weight_gradient(Check& check) {
  check_operands(check);
  const ConvolutionGeometry geometry = forward_geometry(check);
  const Operand& input = check.input(kForwardInput);
  check.error_if(input.dim(0) != geometry.batch, "the input has a batch of {}, the gradient of {}",
                 input.dim(0), geometry.batch);
  check.error_if(input.shape().back() % geometry.groups != 0,
                 "groups must divide the {} input channels, but is {}", input.shape().back(),
                 geometry.groups);
  check.infer(between(geometry.groups * geometry.group_outputs,
                      spatial_sizes(check, geometry, &WindowAxis::kernel), geometry.group_inputs));
}

// The input pixel that `tap` of the window of output `pixel` reads, or kNone in the padding.
int64_t input_pixel(const ConvolutionGeometry& geometry, int64_t pixel, int64_t tap) {
  int64_t offset = 0;
  int64_t pixels = 1;
  for (auto axis = geometry.axes.rbegin(); axis != geometry.axes.rend(); ++axis) {
    const int64_t position = axis->position(pixel % axis->outputs(), tap % axis->kernel);
    if (position < 0 || position >= axis->input) return graph::kNone;
    offset += position * pixels;
    pixels *= axis->input;
    pixel /= axis->outputs();
    tap /= axis->kernel;
  }
  return offset + pixel * pixels;
}

// A product of the forward convolution joins an output, an input and a weight. It adds the output's
// gradient times either of the others to the gradient of the third.
void run_gradient(const Call& call) {
  const ConvolutionGeometry geometry = forward_geometry(call);
  const Operand &gradient = call.input(kOutputGradient), &factor = call.input(1);
  const bool by_weights = call.node().op == Op::kConvWeightGradient;
  const int64_t count = geometry.group_inputs;
  const int64_t channels = gradient.shape().back();
  const int64_t taps = geometry.axes[0].kernel * geometry.axes[1].kernel * geometry.axes[2].kernel;

  const std::span sums(reinterpret_cast<double*>(call.scratch()), call.output().size());
  const std::span factors(sums.data() + sums.size(), factor.size());
  std::fill(sums.begin(), sums.end(), 0.0);
  for (int64_t i = 0; i < factor.size(); ++i) factors[i] = factor.real(i);

  for (int64_t tap = 0; tap < taps; ++tap) {
    for (int64_t pixel = 0; pixel < gradient.size() / channels; ++pixel) {
      const int64_t source = input_pixel(geometry, pixel, tap);
      if (source == graph::kNone) continue;
      for (int64_t channel = 0; channel < channels; ++channel) {
        const int64_t input = (source * geometry.groups + channel / geometry.group_outputs) * count;
        const int64_t weight = (channel * taps + tap) * count;
        const int64_t to = by_weights ? weight : input, from = by_weights ? input : weight;
        const double scale = gradient.real(pixel * channels + channel);
        for (int64_t i = 0; i < count; ++i) sums[to + i] += scale * factors[from + i];
      }
    }
  }
  for (int64_t i = 0; i < call.output().size(); ++i) call.output().set(i, sums[i]);
}

size_t scratch_bytes(const Site& site) {
  return (site.output_type().size() + site.input(1).size()) * sizeof(double);
}

}  // namespace

ConvolutionGeometry forward_geometry(const Site& site) {
  const Operand &gradient = site.input(kOutputGradient), &factor = site.input(1);
  const graph::Attributes& attributes = site.attributes();
  const std::vector<int64_t>& pad = attributes.get(attr::kPad);
  const bool by_weights = site.node().op == Op::kConvWeightGradient;
  const int64_t groups = attributes.get(attr::kGroups);
  ConvolutionGeometry geometry{.batch = gradient.dim(0),
                               .groups = groups,
                               .group_inputs = factor.shape().back() / (by_weights ? groups : 1),
                               .group_outputs = gradient.shape().back() / groups};
  for (int64_t i = 0; i < gradient.rank() - 2; ++i) {
    WindowAxis& axis = geometry.axes[i + 5 - gradient.rank()];
    axis = {.stride = attributes.get(attr::kStride)[i],
            .dilation = attributes.get(attr::kDilation)[i],
            .pad_before = pad[2 * i],
            .pad_after = pad[2 * i + 1]};
    // The input's size less the span of the kernel's taps, which gives either from the other.
    const int64_t excess = checked_multiply(gradient.dim(i + 1) - 1, axis.stride) + 1 -
                           checked_add(axis.pad_before, axis.pad_after);
    const int64_t known = factor.dim(i + 1);
    axis.input = by_weights ? known : excess + checked_multiply(known - 1, axis.dilation);
    axis.kernel = by_weights ? (known - excess) / axis.dilation + 1 : known;
  }
  return geometry;
}

std::vector<Operator> gradient_operators() {
  const std::vector<TypeRule> types = {{"float float"}};
  // The gradients of a GROUPED_CONV. They take its attributes, and its layouts.
  return {
      {Op::kConvInputGradient,
       "output_gradient: In, weight: In -> input_gradient: Out",
       types,
       check_input_gradient,
       run_gradient,
       {.needs = kExtra,
        .attributes = {attr::kPad, attr::kStride, attr::kDilation, attr::kLocalBound,
                       attr::kGroups},
        .range = any_value,
        .error_bound = bound_gradient,
        .scratch_bytes = scratch_bytes}},
      {Op::kConvWeightGradient,
       "output_gradient: In, input: In -> weight_gradient: Out",
       types,
       check_weight_gradient,
       run_gradient,
       {.needs = kExtra,
        .attributes = {attr::kPad, attr::kStride, attr::kDilation, attr::kLocalBound,
                       attr::kGroups},
        .range = any_value,
        .error_bound = bound_gradient,
        .scratch_bytes = scratch_bytes}},
  };
}

}  // namespace assay::ops
