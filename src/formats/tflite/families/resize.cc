#include <algorithm>
#include <array>
#include <cmath>

#include "formats/tflite/builtins.h"
#include "formats/tflite/scaling.h"

namespace assay::formats::tflite {
namespace {

struct Axis {
  int64_t input;
  int64_t output;
  bool align_corners;
  bool half_pixel_centers;

  /// The steps between the outermost pixels, or else the pixels.
  int64_t span_of(int64_t size) const { return align_corners && output > 1 ? size - 1 : size; }
  float step() const {
    return static_cast<float>(span_of(input)) / static_cast<float>(span_of(output));
  }
};

using Axes = std::array<Axis, 2>;

Axes axes_of(const LayerLowering& layer) {
  expect_rank(layer.input(), 4);
  expect_same_type(layer.input(), layer.output());
  const Expr images = layer.input().value;
  const Shape size = layer.integers(1, 2);
  expect(std::min({size[0], size[1], images.dim(1), images.dim(2)}) > 0,
         "images of {} cannot be resized to {}", graph::to_string(images.shape()),
         graph::to_string(size));
  layer.check_size(size);
  const bool corners = layer.option("align_corners") != 0,
             centers =
                 layer.option("half_pixel_centers") != 0 && !layer.has(Quirk::kIgnoresCenters);
  return {Axis{images.dim(1), size[0], corners, centers},
          Axis{images.dim(2), size[1], corners, centers}};
}

// Output i lies at (i * step + offset) / unit in the input.
struct Fraction {
  int64_t unit;
  int64_t step;
  int64_t offset;

  int64_t border(const Axis& axis) const {
    return (axis.output - 1) * step + offset - (axis.input - 1) * unit;
  }

  bool suits_tosa(const Axis& axis) const {
    return std::max(axis.input, axis.output) < 16384 &&
           unit <= std::min<int64_t>(2048, 256 * step) && step < 16 * unit && offset >= -unit &&
           offset < 16 * unit && border(axis) >= -16 * unit && border(axis) < unit;
  }
};

Expr tosa_resize(const Expr& images, const Axes& axes, const Fraction& y, const Fraction& x,
                 bool bilinear) {
  ops::Builder& builder = images.builder();
  const auto list = [&](const Shape& values) {
    return Expr(builder, builder.shape_operand(values));
  };
  const DType dtype = bilinear && !is_float(images.dtype()) ? DType::kInt32 : images.dtype();
  return images.apply(Op::kResize,
                      {list({y.unit, y.step, x.unit, x.step}), list({y.offset, x.offset}),
                       list({y.border(axes[0]), x.border(axes[1])})},
                      dtype,
                      {{attr::kMode, bilinear ? ResizeMode::kBilinear : ResizeMode::kNearest}});
}

// Where each output lies, in the arithmetic of TFLite's float32 and uint8 kernels.
std::vector<double> float_positions(const Axis& axis) {
  const float centre = axis.half_pixel_centers ? 0.5F : 0;
  std::vector<double> positions(axis.output);
  for (int64_t i = 0; i < axis.output; ++i)
    positions[i] = (static_cast<float>(i) + centre) * axis.step() - centre;
  return positions;
}

constexpr int kFixedBits = 10;

// The same for int8 and int16, with kFixedBits fraction bits.
std::vector<double> fixed_positions(const Axis& axis) {
  const int64_t span = axis.span_of(axis.output),
                step = ((axis.span_of(axis.input) << kFixedBits) + span / 2) / span;
  const int64_t offset = axis.half_pixel_centers ? step / 2 - (1 << (kFixedBits - 1)) : 0;
  std::vector<double> positions(axis.output);
  for (int64_t i = 0; i < axis.output; ++i)
    positions[i] = std::ldexp(i * step + offset, -kFixedBits);
  return positions;
}

// The coarsest one that gives these positions exactly, with a unit of at most 2^most_bits.
std::optional<Fraction> exact_fraction(const Axis& axis, const std::vector<double>& positions,
                                       int most_bits) {
  for (int bits = 0; bits <= most_bits; ++bits) {
    const auto scaled = [&](int64_t i) { return std::ldexp(positions[i], bits); };
    const int64_t offset = std::llround(scaled(0));
    const Fraction fraction{1 << bits, axis.output > 1 ? std::llround(scaled(1)) - offset : 1,
                            offset};
    bool is_exact = fraction.suits_tosa(axis);
    for (int64_t i = 0; is_exact && i < axis.output; ++i)
      is_exact = scaled(i) == static_cast<double>(i * fraction.step + offset);
    if (is_exact) return fraction;
  }
  return std::nullopt;
}

Expr position_list(ops::Builder& builder, const std::vector<double>& positions, bool is_fixed) {
  if (!is_fixed)
    return ops::constant(builder, DType::kFloat32,
                         std::vector<float>(positions.begin(), positions.end()));
  std::vector<int64_t> fixed(positions.size());
  std::transform(positions.begin(), positions.end(), fixed.begin(),
                 [](double x) { return std::llround(std::ldexp(x, kFixedBits)); });
  return {builder, builder.integers(DType::kInt32, fixed)};
}

void lower_bilinear(LayerLowering& layer) {
  const Axes axes = axes_of(layer);
  const Expr images = layer.input().value;
  const DType dtype = layer.input().file_dtype();
  if (images.dim(1) == 1 && images.dim(2) == 1)
    return layer.set_output(images.tile({1, axes[0].output, axes[1].output, 1}));
  const bool is_fixed = dtype == DType::kInt8 || dtype == DType::kInt16;
  const bool ties_away = is_fixed && layer.rounding() == Rounding::kDouble;
  const auto positions = is_fixed ? fixed_positions : float_positions;
  const std::vector<double> rows = positions(axes[0]), columns = positions(axes[1]);

  // With up to 8 fraction bits on each axis, the float32 arithmetic of uint8 rounds nothing.
  const int most_bits = dtype == DType::kUint8 ? 8 : kFixedBits;
  const std::optional<Fraction> y = exact_fraction(axes[0], rows, most_bits),
                                x = exact_fraction(axes[1], columns, most_bits);
  if (!y || !x || dtype == DType::kInt16) {
    return layer.set_output(images.apply(Op::kBilinearSample,
                                         {position_list(layer.builder(), rows, is_fixed),
                                          position_list(layer.builder(), columns, is_fixed)},
                                         images.dtype(), {{attr::kTiesAway, ties_away}}));
  }
  const Expr sums = tosa_resize(images, axes, *y, *x, true);
  if (is_float(dtype)) return layer.set_output(sums);
  const int bits = std::ilogb(y->unit * x->unit);
  layer.set_output(ties_away ? shift_right_away(sums, bits, DType::kInt8)
                             : rescale(sums, {{kOne.fraction, kOne.exponent - bits}},
                                       Rounding::kSingle, DType::kInt8));
}

std::vector<int64_t> nearest_inputs(const Axis& axis) {
  std::vector<int64_t> indices(axis.output);
  for (int64_t i = 0; i < axis.output; ++i) {
    const float position =
        (static_cast<float>(i) + (axis.half_pixel_centers ? 0.5F : 0)) * axis.step();
    indices[i] = std::min<int64_t>(
        std::llround(axis.align_corners ? position : std::floor(position)), axis.input - 1);
  }
  return indices;
}

// If each input is simply repeated.
std::optional<Fraction> repetition(const Axis& axis, const std::vector<int64_t>& indices) {
  const int64_t times = axis.output / axis.input;
  const Fraction fraction{2 * times, 2, 1 - times};
  bool repeats = times > 0 && fraction.suits_tosa(axis);
  for (int64_t i = 0; repeats && i < axis.output; ++i) repeats = indices[i] == i / times;
  return repeats ? std::optional(fraction) : std::nullopt;
}

void lower_nearest(LayerLowering& layer) {
  const Axes axes = axes_of(layer);
  const Expr images = layer.input().value;
  const std::vector<int64_t> rows = nearest_inputs(axes[0]), columns = nearest_inputs(axes[1]);
  const std::optional<Fraction> y = repetition(axes[0], rows), x = repetition(axes[1], columns);
  layer.set_output(y && x ? tosa_resize(images, axes, *y, *x, false)
                          : images.gather(2, columns).gather(1, rows));
}

}  // namespace

std::vector<Builtin> resize_builtins() {
  return {{"RESIZE_BILINEAR", lower_bilinear, "int16"}, {"RESIZE_NEAREST_NEIGHBOR", lower_nearest}};
}

}  // namespace assay::formats::tflite
