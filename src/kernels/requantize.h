// TOSA's RESCALE from 32-bit sums with a scale per channel, and the CLAMP that may follow it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "base/fixed_point.h"

namespace assay::kernels {

/// result = clamp(apply_scale(sum, scales[channel], rounding) + zero_point, min, max)
struct Requantization {
  std::vector<Scale> scales;
  Rounding rounding = Rounding::kSingle;
  int32_t zero_point = 0;
  int32_t min = -128;
  int32_t max = 127;

  int64_t apply(int64_t sum, Scale scale) const {
    return std::clamp<int64_t>(apply_scale(sum, scale, rounding) + zero_point, min, max);
  }
};

/// How much of apply_scale a table needs. Each costs more than the one before.
enum class ScaleMode {
  kPlain,      // One rounding constant serves both signs.
  kSigned,     // Double rounding, where negative results are not clamped away.
  kAmplifying  // Some scale is 1/2 or more. Results beyond 2^29 are only known to be that large.
};

/// Scales in the form that requantize-inl.h reads. Every shift is made 32 or more, so that the
/// result lies in the upper half of a 64-bit product.
struct ScaleTable {
  /// `negatives_matter` is false if the caller clamps all negative results to zero or more.
  ScaleTable(std::span<const Scale> scales, Rounding rounding, bool negatives_matter);

  ScaleMode mode = ScaleMode::kPlain;
  std::vector<int32_t> multipliers;
  std::vector<int32_t> left_shifts;   // Of the sum.
  std::vector<int32_t> right_shifts;  // Of the product's upper half.
  /// What to add to the products of even channels, and of odd ones: `[channel % 2][channel / 2]`.
  std::vector<int64_t> round_positive[2];
  std::vector<int64_t> round_negative[2];
};

}  // namespace assay::kernels
