// From real ratios of scales to the RESCALEs and CLAMPs that compute with them as TFLite does.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "formats/tflite/layer.h"

namespace assay::formats::tflite {

using Multipliers = std::vector<Multiplier>;

inline constexpr Multiplier kOne{1 << 30, 1};

/// The nearest to a ratio that is not negative; 0 if it is below 2^-32.
Multiplier to_multiplier(double ratio);

/// The layer's stated multipliers, of which there must be as many; or else those of `ratios`.
Multipliers multipliers_of(const LayerLowering& layer, const std::vector<double>& ratios);

/// The fraction rounded to 15 bits.
int32_t short_fraction(Multiplier multiplier);

/// As a RESCALE of `input` takes it.
Scale to_scale(Multiplier multiplier, DType input = DType::kInt32);

/// The scalar form of rescale(), for tables.
int64_t times(int64_t value, Multiplier multiplier, Rounding rounding);

/// The exponent of a scale that TFLite takes for a power of two.
std::optional<int> power_of_two(float scale);

/// Integers of `dtype` around `zero_point`.
struct Target {
  DType dtype = DType::kInt32;
  int64_t zero_point = 0;

  Target(DType dtype, int64_t zero_point = 0) : dtype(dtype), zero_point(zero_point) {}
  Target(const Encoding& encoding) : Target(encoding.dtype(), encoding.zero_point()) {}
};

/// `value` times one multiplier, or one for each position of its last axis; it saturates. An int48
/// meets only short fractions, and is rounded once.
Expr rescale(const Expr& value, const Multipliers& multipliers, Rounding rounding,
             Target target = DType::kInt32);
/// The same after taking off the zero point.
Expr rescale(const Input& input, Multiplier multiplier, Rounding rounding,
             Target target = DType::kInt32);

/// The sum of each term times its ratios, rounded from float64.
Expr rescale_in_float64(const std::vector<Expr>& terms, const std::vector<double>& ratios,
                        Target target);

inline Expr saturate(const Expr& value, Target target) {
  return rescale(value, {kOne}, Rounding::kSingle, target);
}

/// (input - zero point) * 2^left_shift, as int32.
Expr centered(const Input& input, int left_shift = 0);

/// Divides by 2^shift. With Rounding::kDouble ties go away from zero: the first of the two
/// roundings changes nothing.
inline Multiplier right_shift(int shift) { return {INT32_MAX, -std::min(shift, 31)}; }

/// An int32 over 2^shift, with ties away from zero.
Expr shift_right_away(const Expr& value, int shift, Target target = DType::kInt32);

/// An encoding's scales and zero points as float32 that broadcast against `value`.
struct ChannelQuantization {
  Expr scales;
  Expr zero_points;
};

ChannelQuantization channel_quantization(const Encoding& encoding, const Expr& value);

/// The real numbers that `input` stands for, as float32.
Expr dequantize(const Input& input);

inline Expr clamp(const Expr& value, Range range) {
  return value.clamp(static_cast<double>(range.lowest), static_cast<double>(range.highest));
}

/// Those of the RELUs. For any other they are infinite.
std::pair<float, float> bounds_of(Activation activation);

/// Clamps a result that is encoded as the layer's output, if `activation` is one of the RELUs.
Expr clamp_to(Activation activation, const LayerLowering& layer, const Expr& value);

/// Whether the layer's fused activation leaves out any value of its output.
bool activation_clamps(const LayerLowering& layer);

/// Any activation of a float.
Expr activate(Activation activation, const LayerLowering& layer, const Expr& value);

/// Applies the layer's fused activation, or its stated range.
Expr fuse_activation(const LayerLowering& layer, const Expr& value);

inline void finish(const LayerLowering& layer, const Expr& value) {
  layer.set_output(fuse_activation(layer, value));
}

}  // namespace assay::formats::tflite
