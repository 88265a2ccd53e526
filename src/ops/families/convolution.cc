#include "ops/families/convolution.h"

#include "base/interrupt.h"
#include "ops/bounds.h"
#include "ops/families.h"
#include "ops/families/blocks.h"
#include "ops/families/numbers.h"
#include "ops/families/sum_ranges.h"

namespace assay::ops {
namespace {

using enum ConvolutionInput::Index;
enum BlockScaledInput { kScaledWeight = 2, kScaledBias = 4, kPad, kStride, kDilation };

bool is_depthwise(const Site& site) { return site.node().op == Op::kDepthwiseConv2d; }
bool is_grouped(const Site& site) {
  return site.node().op == Op::kGroupedConv || site.node().op == Op::kGroupedTransposeConv;
}
bool is_transposed(const Site& site) { return has_trait(site.node().op, kTransposed); }
bool is_block_scaled(const Site& site) { return site.node().op == Op::kConv2dBlockScaled; }

void check_bias(const Check& check, size_t input, int64_t channels) {
  check.expect_rank(input, 1);
  const int64_t count = check.input(input).size();
  check.error_if(count != channels && count != 1,
                 "bias must have 1 value or one for each of the {} output channels, but has {}",
                 channels, count);
}

void check_geometry(Check& check, size_t bias) {
  const ConvolutionGeometry geometry = convolution_geometry(check);
  const int64_t channels = check.input(kInput).shape().back();
  check.error_if(channels != geometry.groups * geometry.group_inputs,
                 "the input has {} channels, but the weights are for {}", channels,
                 geometry.groups * geometry.group_inputs);
  const auto check_axis = is_grouped(check) ? check_cropping_window : check_window;
  Shape output = {geometry.batch};
  for (int axis = 5 - check.input(kInput).rank(); axis < 3; ++axis) {
    const WindowAxis& window = geometry.axes[axis];
    const int64_t positions = check_axis(check, window);
    output.push_back(is_transposed(check) ? window.input : positions);
  }
  output.push_back(geometry.groups * geometry.group_outputs);
  check_bias(check, bias, output.back());
  check.infer(output);
}

void check_convolution(Check& check, int spatial_rank) {
  check.expect_rank(kInput, spatial_rank + 2);
  check.expect_rank(kWeight, spatial_rank + 2);
  check.list(attr::kPad, 2 * spatial_rank);
  check.list(attr::kStride, spatial_rank);
  check.list(attr::kDilation, spatial_rank);
  check_zero_point(check, kInputZp);
  check_zero_point(check, kWeightZp);
  check_geometry(check, kBias);
}

void check_2d(Check& check) { check_convolution(check, 2); }
void check_3d(Check& check) { check_convolution(check, 3); }

void check_grouped(Check& check) {
  check.expect_rank(kInput, 3, 5);
  check.expect_rank(kWeight, check.input(kInput).rank());
  const int64_t groups = check.attributes().get(attr::kGroups);
  const int64_t outputs = check.input(kWeight).dim(0);
  check.error_if(groups < 1 || outputs % groups != 0,
                 "groups must divide the {} output channels, but is {}", outputs, groups);
  check_convolution(check, check.input(kInput).rank() - 2);
}

void check_block_scaled(Check& check) {
  for (const size_t values : {size_t{kInput}, size_t{kScaledWeight}}) {
    check.expect_rank(values, 4);
    check_scales(check, values);
  }
  check.shape_operand(kPad, 4);
  check.shape_operand(kStride, 2);
  check.shape_operand(kDilation, 2);
  check_geometry(check, kScaledBias);
}

// The position of one output, as batch, depth, row and column.
using Pixel = std::array<int64_t, 4>;

// Calls `visit(input pixel, tap)` for each term of an output pixel.
template <class Visit>
void for_each_tap(const ConvolutionGeometry& geometry, const Pixel& pixel, const Visit& visit) {
  const auto& [depth, rows, columns] = geometry.axes;
  const auto [n, od, oy, ox] = pixel;
  const int64_t end_kd = depth.end_tap(od), end_ky = rows.end_tap(oy), end_kx = columns.end_tap(ox);
  const int64_t first_ky = rows.first_tap(oy), first_kx = columns.first_tap(ox);
  for (int64_t kd = depth.first_tap(od); kd < end_kd; ++kd) {
    for (int64_t ky = first_ky; ky < end_ky; ++ky) {
      for (int64_t kx = first_kx; kx < end_kx; ++kx) {
        const int64_t plane = n * depth.input + depth.position(od, kd);
        const int64_t row = plane * rows.input + rows.position(oy, ky);
        visit(row * columns.input + columns.position(ox, kx),
              (kd * rows.kernel + ky) * columns.kernel + kx);
      }
    }
  }
}

// Where the input channels of one term of an output channel start, in the input and in the weights.
std::pair<int64_t, int64_t> run_of(const ConvolutionGeometry& geometry, int64_t source, int64_t tap,
                                   int64_t channel, bool weights_channels_last) {
  const int64_t taps = geometry.axes[0].kernel * geometry.axes[1].kernel * geometry.axes[2].kernel;
  return {(source * geometry.groups + channel / geometry.group_outputs) * geometry.group_inputs,
          weights_channels_last ? tap * geometry.groups * geometry.group_outputs + channel
                                : (channel * taps + tap) * geometry.group_inputs};
}

template <class Number>
Number sum_window(const ConvolutionGeometry& geometry, const DotProduct<Number>& dot,
                  const Pixel& pixel, int64_t channel, bool weights_channels_last) {
  Number sum = 0;
  for_each_tap(geometry, pixel, [&](int64_t source, int64_t tap) {
    const auto [input, weight] = run_of(geometry, source, tap, channel, weights_channels_last);
    sum = dot.accumulate(sum, input, weight, geometry.group_inputs);
  });
  return sum;
}

// The input whose `tap` goes to `output` in a transposed convolution; kNone if there is none.
int64_t source_of(const WindowAxis& axis, int64_t output, int64_t tap) {
  const int64_t start = output - axis.position(0, tap), source = start / axis.stride;
  return start >= 0 && start % axis.stride == 0 && source < axis.outputs() ? source : graph::kNone;
}

// Calls `visit(input pixel, tap)` for each term of an output pixel of a transposed convolution.
template <class Visit>
void for_each_source(const ConvolutionGeometry& geometry, const Pixel& pixel, const Visit& visit) {
  const auto& [depth, rows, columns] = geometry.axes;
  for (int64_t kd = 0; kd < depth.kernel; ++kd) {
    const int64_t d = source_of(depth, pixel[1], kd);
    for (int64_t ky = 0; ky < rows.kernel && d != graph::kNone; ++ky) {
      const int64_t y = source_of(rows, pixel[2], ky);
      for (int64_t kx = 0; kx < columns.kernel && y != graph::kNone; ++kx) {
        const int64_t x = source_of(columns, pixel[3], kx);
        if (x == graph::kNone) continue;
        visit(((pixel[0] * depth.outputs() + d) * rows.outputs() + y) * columns.outputs() + x,
              (kd * rows.kernel + ky) * columns.kernel + kx);
      }
    }
  }
}

template <class Number>
Number sum_sources(const ConvolutionGeometry& geometry, const DotProduct<Number>& dot,
                   const Pixel& pixel, int64_t channel) {
  const int64_t count = geometry.group_inputs, group = channel / geometry.group_outputs;
  const int64_t taps = geometry.axes[0].kernel * geometry.axes[1].kernel * geometry.axes[2].kernel;
  Number sum = 0;
  for_each_source(geometry, pixel, [&](int64_t source, int64_t tap) {
    sum = dot.accumulate(sum, (source * geometry.groups + group) * count,
                         (channel * taps + tap) * count, count);
  });
  return sum;
}

template <class Number>
void convolve(const Call& call, const DotProduct<Number>& dot, const Operand& bias) {
  const ConvolutionGeometry geometry = convolution_geometry(call);
  const Operand& output = call.output();
  const int64_t channels = output.shape().back();
  const bool depthwise = is_depthwise(call), transposed = is_transposed(call);
  for (int64_t offset = 0; offset < output.size(); offset += channels) {
    poll_interrupt();
    Pixel pixel{};
    pixel[0] = offset / channels;
    for (int axis = output.rank() - 2, slot = 3; axis > 0; --axis, --slot) {
      pixel[slot] = pixel[0] % output.dim(axis);
      pixel[0] /= output.dim(axis);
    }
    for (int64_t channel = 0; channel < channels; ++channel) {
      const Number sum = transposed ? sum_sources(geometry, dot, pixel, channel)
                                    : sum_window(geometry, dot, pixel, channel, depthwise);
      output.set(offset + channel, dot.add(sum, bias.get<Number>(bias.size() == 1 ? 0 : channel)));
    }
  }
}

template <class Number>
DotProduct<Number> input_times_weight(const Call& call) {
  return {call, call.input(kInput), zero_point(call, kInputZp), call.input(kWeight),
          zero_point(call, kWeightZp)};
}

void run_convolution(const Call& call) {
  with_number_type(call.output(), [&]<class Number>(Number) {
    convolve(call, input_times_weight<Number>(call), call.input(kBias));
  });
}

void run_block_scaled(const Call& call) {
  const auto scaled = [&](size_t values) {
    return call.input(values).scaled_by(call.input(values + 1));
  };
  convolve(call, DotProduct<double>(call, scaled(kInput), 0, scaled(kScaledWeight), 0),
           call.input(kScaledBias));
}

void check_transposed(Check& check) {
  check.expect_rank(kInput, 4);
  const Operand& input = check.input(kInput);
  const Operand& weight = check.input(kWeight);
  check.expect_shape(kWeight,
                     {kUnknownDimension, kUnknownDimension, kUnknownDimension, input.dim(3)});
  check_zero_point(check, kInputZp);
  check_zero_point(check, kWeightZp);
  Shape output = {input.dim(0), 0, 0, weight.dim(0)};
  for (int axis = 1; axis <= 2; ++axis) {
    const int64_t before = check.list(attr::kOutPad, 4)[2 * axis - 2];
    const int64_t after = check.list(attr::kOutPad, 4)[2 * axis - 1];
    const int64_t stride = check.list(attr::kStride, 2)[axis - 1];
    const int64_t kernel = weight.dim(axis);
    check.error_if(std::min(before, after) <= -kernel,
                   "out_pad must be above minus the kernel size, {}, but is {} and {}", kernel,
                   before, after);
    check.error_if(stride < 1, "stride must be at least 1, but is {}", stride);
    check.level_check("the kernel size", kernel, check.level().kernel);
    check.level_check("out_pad", std::max(before, after), check.level().kernel);
    check.level_check("stride", stride, check.level().stride);
    output[axis] =
        checked_add(checked_multiply(input.dim(axis) - 1, stride), before + after + kernel);
  }
  check_bias(check, kBias, weight.dim(0));
  check.infer(output);
}

std::vector<TypeRule> types_with(std::initializer_list<TypeRule> more) {
  std::vector<TypeRule> rules = {
      {"int8 int8|int4 int32 int32", "PRO-INT"},
      {"int16 int8 int48 int48"},
      {"float8_e4m3fn float8_e4m3fn float16 float16"},
      {"float8_e5m2 float8_e5m2 float16 float16"},
      {"float16 float16 float16 float16|float32"},
      {"bfloat16 bfloat16 bfloat16 float32"},
      {"float32 float32 float32 float32"},
  };
  rules.insert(rules.end(), more);
  return rules;
}

Interval range_of_convolution(Bounding& node) {
  const Interval factors = node.of(kInput) - zero_point(node, kInputZp);
  const int64_t channels = node.output_type().shape.back();
  const WeightedSums sums{.weight_input = kWeight,
                          .weight_zero_point = zero_point(node, kWeightZp),
                          .depth = node.input(kWeight).size() / std::max<int64_t>(channels, 1),
                          .inner = is_depthwise(node) ? channels : 1,
                          .bias_input = kBias,
                          .bits = bits_of(node.output_type().dtype)};
  return node.input(kInput).is_float() ? any_value(node) : range_of_sums(node, factors, sums);
}

// The same windows over the output of a transposed convolution, one for each of `axis.input`.
WindowAxis spread(WindowAxis axis) {
  const int64_t reach = checked_add(checked_multiply(axis.input - 1, axis.stride),
                                    checked_multiply(axis.kernel - 1, axis.dilation));
  axis.input = checked_add(checked_add(reach, 1),
                           checked_multiply(checked_add(axis.pad_before, axis.pad_after), -1));
  return axis;
}

ConvolutionGeometry transposed_2d_geometry(const Site& site) {
  const Operand &input = site.input(kInput), &weight = site.input(kWeight);
  const std::vector<int64_t>& pad = site.attributes().get(attr::kOutPad);
  ConvolutionGeometry geometry{
      .batch = input.dim(0), .group_inputs = input.dim(3), .group_outputs = weight.dim(0)};
  for (int i = 0; i < 2; ++i) {
    geometry.axes[i + 1] =
        spread({input.dim(i + 1), weight.dim(i + 1), site.attributes().get(attr::kStride)[i], 1,
                -pad[2 * i], -pad[2 * i + 1]});
  }
  return geometry;
}

}  // namespace

ConvolutionGeometry convolution_geometry(const Site& site) {
  if (site.node().op == Op::kTransposeConv2d) return transposed_2d_geometry(site);
  const bool scaled = is_block_scaled(site), depthwise = is_depthwise(site);
  const auto list = [&](const graph::Key<attr::List>& key,
                        size_t input) -> std::span<const int64_t> {
    if (scaled) return site.input(input).as<const int64_t>();
    return site.attributes().get(key);
  };
  const std::span<const int64_t> pad = list(attr::kPad, kPad),
                                 stride = list(attr::kStride, kStride),
                                 dilation = list(attr::kDilation, kDilation);
  const Operand& input = site.input(kInput);
  const Operand& weight = site.input(scaled ? size_t{kScaledWeight} : size_t{kWeight});

  ConvolutionGeometry geometry{.batch = input.dim(0)};
  const int spatial_rank = input.rank() - 2;
  for (int i = 0; i < spatial_rank; ++i) {
    const WindowAxis axis = {input.dim(i + 1), weight.dim(depthwise ? i : i + 1),
                             stride[i],        dilation[i],
                             pad[2 * i],       pad[2 * i + 1]};
    geometry.axes[3 - spatial_rank + i] = is_transposed(site) ? spread(axis) : axis;
  }
  if (depthwise) {
    geometry.groups = weight.dim(2);
    geometry.group_outputs = weight.dim(3);
  } else {
    if (is_grouped(site)) geometry.groups = site.attributes().get(attr::kGroups);
    geometry.group_inputs = weight.shape().back();
    geometry.group_outputs = weight.dim(0) / geometry.groups;
  }
  return geometry;
}

void for_each_term(const Site& site, int64_t element, FunctionRef<void(int64_t, int64_t)> visit) {
  const ConvolutionGeometry geometry = convolution_geometry(site);
  const int64_t channels = geometry.groups * geometry.group_outputs;
  Pixel pixel = {element / channels};
  for (int axis = 3; axis > 0; --axis) {
    const WindowAxis& window = geometry.axes[axis - 1];
    const int64_t size = is_transposed(site) ? window.input : window.outputs();
    pixel[axis] = pixel[0] % size;
    pixel[0] /= size;
  }
  const auto visit_run = [&](int64_t source, int64_t tap) {
    const auto [input, weight] =
        run_of(geometry, source, tap, element % channels, is_depthwise(site));
    for (int64_t i = 0; i < geometry.group_inputs; ++i) visit(input + i, weight + i);
  };
  if (is_transposed(site)) return for_each_source(geometry, pixel, visit_run);
  for_each_tap(geometry, pixel, visit_run);
}

std::vector<Operator> convolution_operators() {
  constexpr std::string_view kSignature =
      "input: In, weight: Weight, bias: Out, const input_zp: In.element, "
      "const weight_zp: Weight.element, attribute acc_type: Acc -> output: Out";
  // Arm's tools also have the bfloat16 results and the float16 accumulator, which the draft lacks.
  const std::vector<TypeRule> dense = types_with({
      {"float8|float16|bfloat16|scaled float8|float16|bfloat16|scaled float16|bfloat16 float",
       "1.1"},
      {"float8|float|scaled float8|float|scaled float32 float32", "1.1"},
  });
  const std::vector<TypeRule> depthwise = types_with({
      {"float8_e4m3fn float8_e4m3fn float32 float32", "1.1"},
      {"float8_e5m2 float8_e5m2 float32 float32", "1.1"},
  });
  const std::vector<TypeRule> grouped = types_with({
      {"int16 int8|int4 int32 int32"},
      {"float float float float32"},
  });
  return {
      {Op::kConv2d,
       kSignature,
       dense,
       check_2d,
       run_convolution,
       {.attributes = {attr::kPad, attr::kStride, attr::kDilation, attr::kLocalBound,
                       attr::kAccType},
        .traits = kConvolution | kPerImage,
        .range = range_of_convolution,
        .error_bound = bound_convolution}},
      {Op::kConv3d,
       kSignature,
       dense,
       check_3d,
       run_convolution,
       {.attributes = {attr::kPad, attr::kStride, attr::kDilation, attr::kLocalBound,
                       attr::kAccType},
        .traits = kConvolution | kPerImage,
        .range = range_of_convolution,
        .error_bound = bound_convolution}},
      {Op::kDepthwiseConv2d,
       kSignature,
       depthwise,
       check_2d,
       run_convolution,
       {.attributes = {attr::kPad, attr::kStride, attr::kDilation, attr::kLocalBound,
                       attr::kAccType},
        .traits = kConvolution | kPerImage,
        .range = range_of_convolution,
        .error_bound = bound_convolution}},
      {Op::kTransposeConv2d,
       kSignature,
       dense,
       check_transposed,
       run_convolution,
       {.attributes = {attr::kOutPad, attr::kStride, attr::kLocalBound, attr::kAccType},
        .traits = kConvolution | kTransposed | kPerImage,
        .range = range_of_convolution,
        .error_bound = bound_convolution}},
      {Op::kConv2dBlockScaled,
       "input_data: In, input_scale: float8_e8m0fnu, weight_data: In, "
       "weight_scale: float8_e8m0fnu, bias: float32, pad: shape, stride: shape, dilation: shape "
       "-> output: float32",
       {{"mx"}},
       check_block_scaled,
       run_block_scaled,
       {.needs = "1.1 EXT-MXFP-CONV",
        .attributes = {attr::kBlockSize},
        .range = any_value,
        .error_bound = bound_block_scaled_convolution}},
      // 1-D to 3-D. Its weights are laid out as CONV2D's, with `groups` times fewer input channels.
      // A negative pad crops the input.
      {Op::kGroupedConv,
       kSignature,
       grouped,
       check_grouped,
       run_convolution,
       {.needs = kExtra,
        .attributes = {attr::kPad, attr::kStride, attr::kDilation, attr::kLocalBound,
                       attr::kAccType, attr::kGroups},
        .traits = kConvolution | kPerImage,
        .range = range_of_convolution,
        .error_bound = bound_convolution}},
      // The same types and layouts. Along each axis, input i times tap k goes to output
      // i * stride + k * dilation - pad, so the pads are cut off the output.
      {Op::kGroupedTransposeConv,
       kSignature,
       grouped,
       check_grouped,
       run_convolution,
       {.needs = kExtra,
        .attributes = {attr::kPad, attr::kStride, attr::kDilation, attr::kLocalBound,
                       attr::kAccType, attr::kGroups},
        .traits = kConvolution | kTransposed | kPerImage,
        .range = range_of_convolution,
        .error_bound = bound_convolution}},
  };
}

}  // namespace assay::ops
