#include <algorithm>
#include <cmath>

#include "base/sizes.h"
#include "ops/families.h"
#include "ops/families/numbers.h"

namespace assay::ops {
namespace {

// Where an output row or column lies in the input: `fraction` of `unit` beyond `index`.
struct Sample {
  int64_t index;
  double fraction;
  double unit;
};

Sample fixed_point_sample(int64_t position, int64_t unit) {
  const int64_t index = divide_down(position, unit);
  return {index, static_cast<double>(position - index * unit), static_cast<double>(unit)};
}

bool is_bilinear(const Site& site) {
  return site.attributes().get(attr::kMode) == ResizeMode::kBilinear;
}

// The weights of the sample's two neighbours. Integers are left multiplied by the unit.
template <class Number>
std::pair<Number, Number> weights(const Sample& sample) {
  if constexpr (std::is_floating_point_v<Number>) {
    return {1 - sample.fraction / sample.unit, sample.fraction / sample.unit};
  } else {
    return {static_cast<Number>(sample.unit - sample.fraction),
            static_cast<Number>(sample.fraction)};
  }
}

// `sample(axis, position)` maps the output's rows (axis 0) and columns (axis 1).
template <class Sampler>
void resize(const Call& call, const Sampler& sample) {
  const Operand &input = call.input(0), &output = call.output();
  const int64_t channels = output.dim(3);
  const bool bilinear = is_bilinear(call);
  for (int64_t offset = 0; offset < output.size(); offset += channels) {
    const int64_t pixel = offset / channels, n = pixel / output.dim(2) / output.dim(1);
    const Sample y = sample(0, pixel / output.dim(2) % output.dim(1));
    const Sample x = sample(1, pixel % output.dim(2));
    const auto neighbour = [&](bool below, bool right) {
      const int64_t row = std::clamp<int64_t>(y.index + below, 0, input.dim(1) - 1);
      const int64_t column = std::clamp<int64_t>(x.index + right, 0, input.dim(2) - 1);
      return ((n * input.dim(1) + row) * input.dim(2) + column) * channels;
    };
    if (!bilinear) {
      output.copy(offset, input, neighbour(2 * y.fraction >= y.unit, 2 * x.fraction >= x.unit),
                  channels);
      continue;
    }
    with_number_type(output, [&]<class Number>(Number) {
      const auto [top, bottom] = weights<Number>(y);
      const auto [left, right] = weights<Number>(x);
      for (int64_t c = 0; c < channels; ++c) {
        output.set(offset + c, input.get<Number>(neighbour(false, false) + c) * top * left +
                                   input.get<Number>(neighbour(false, true) + c) * top * right +
                                   input.get<Number>(neighbour(true, false) + c) * bottom * left +
                                   input.get<Number>(neighbour(true, true) + c) * bottom * right);
      }
    });
  }
}

void check_image(Check& check, int64_t height, int64_t width) {
  const Operand& input = check.input(0);
  const int64_t largest = std::max({height, width, input.dim(1), input.dim(2)});
  check.error_if(largest >= 16384, "heights and widths must be below 16384, but one is {}",
                 largest);
  check.error_if(input.dim(1) == 0 || input.dim(2) == 0, "the input must not be empty");
  const DType output = check.output_type().dtype;
  const bool widens = is_bilinear(check) && !input.is_float();
  check.error_if(widens != (output != input.dtype()),
                 "only BILINEAR on integers widens the type, but {} takes {} to {}",
                 is_bilinear(check) ? "BILINEAR" : "NEAREST", name_of(input.dtype()),
                 name_of(output));
  check.error_if(is_bilinear(check) && input.type().block_scaled,
                 "mode must be NEAREST for a block-scaled input");
  check.infer({input.dim(0), height, width, input.dim(3)});
}

int64_t resized(Check& check, int axis) {
  const int64_t n = check.shape_operand(1, 4)[2 * axis], d = check.shape_operand(1)[2 * axis + 1];
  const int64_t offset = check.shape_operand(2, 2)[axis], border = check.shape_operand(3, 2)[axis];
  check.error_if(n <= 0 || d <= 0, "scale must be positive, but is {}/{}", n, d);
  check.error_if(n > 2048, "scale's numerator must be at most 2048, but is {}", n);
  check.error_if(d >= 16 * n, "scale must be above 1/16, but is {}/{}", n, d);
  check.error_if(offset < -n || offset >= 16 * n, "offset must be {} to {}, but is {}", -n,
                 16 * n - 1, offset);
  check.error_if(border < -16 * n || border >= n, "border must be {} to {}, but is {}", -16 * n,
                 n - 1, border);
  check.level_check("scale", n / d, check.level().scale);
  const int64_t extent = checked_multiply(check.input(0).dim(axis + 1) - 1, n) - offset + border;
  check.error_if(extent % d != 0, "scale's denominator, {}, must divide the scaled extent, {}", d,
                 extent);
  return extent / d + 1;
}

void check_resize(Check& check) {
  check.expect_rank(0, 4);
  const int64_t height = resized(check, 0);
  check_image(check, height, resized(check, 1));
}

void run_resize(const Call& call) {
  const Operand &scale = call.input(1), &offset = call.input(2);
  resize(call, [&](int axis, int64_t position) {
    return fixed_point_sample(position * scale.integer(2 * axis + 1) + offset.integer(axis),
                              scale.integer(2 * axis));
  });
}

void check_strided(Check& check) {
  check.expect_rank(0, 4);
  check.expect_shape(1, {2});
  check.expect_shape(2, {2});
  const std::vector<int64_t>& size = check.list(attr::kOutputSize, 2);
  check_image(check, size[0], size[1]);
}

void run_strided(const Call& call) {
  const Operand &stride = call.input(1), &offset = call.input(2);
  const int64_t unit = int64_t{1} << call.attributes().get(attr::kShift);
  resize(call, [&](int axis, int64_t position) {
    if (!stride.is_float()) {
      return fixed_point_sample(position * stride.integer(axis) + offset.integer(axis), unit);
    }
    const float place = static_cast<float>(position) * static_cast<float>(stride.real(axis)) +
                        static_cast<float>(offset.real(axis));
    const float index = std::floor(place);
    return Sample{static_cast<int64_t>(std::fmin(std::fmax(index, -1.0F), 16384.0F)), place - index,
                  1};
  });
}

Interval range_of_resize(Bounding& node) {
  const Operand& scale = node.input(1);
  return is_bilinear(node) ? node.of(0) * (scale.integer(0) * scale.integer(2)) : node.of(0);
}

}  // namespace

std::vector<Operator> resize_operators() {
  return {
      {Op::kResize,
       "input: In, scale: shape, offset: shape, border: shape -> output: Out",
       {{"int8 int8|int32", "PRO-INT"},
        {"int16 int16|int48", "EXT-INT16"},
        {"float float"},
        {"float8 float8", "1.1"},
        {"scaled scaled"}},
       check_resize,
       run_resize,
       {.attributes = {attr::kMode},
        .traits = kPerImage | kWidensFloats,
        .range = range_of_resize}},
      // RESIZE as it was in 0.30: output position i lies at (i * stride + offset) / 2^shift.
      {Op::kStridedResize,
       "input: In, stride: Step, offset: Step -> output: Out",
       {{"int8 int32 int8|int32"}, {"int16 int32 int16|int48"}, {"float32 float32 float32"}},
       check_strided,
       run_strided,
       {.needs = kExtra,
        .attributes = {attr::kMode, attr::kOutputSize, attr::kShift},
        .range = any_value}},
  };
}

}  // namespace assay::ops
