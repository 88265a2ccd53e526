// Integer scaling as TOSA defines it.
#pragma once

#include <bit>
#include <cstdint>

namespace assay {

/// The real number multiplier / 2^shift. TOSA requires multiplier >= 0 and 2 <= shift <= 62.
struct Scale {
  int32_t multiplier = 1 << 30;
  int32_t shift = 30;

  bool operator==(const Scale&) const = default;

  constexpr bool is_one() const { return multiplier == int64_t{1} << shift; }
  /// Whether Rounding::kDouble differs from kSingle.
  constexpr bool can_round_twice() const { return shift > 31; }
};

enum class Rounding { kSingle, kDouble };

/// apply_scale_32 and apply_scale_16 without their REQUIREs. The product must fit 63 bits.
constexpr int64_t apply_scale(int64_t value, Scale scale, Rounding rounding = Rounding::kSingle) {
  int64_t round = int64_t{1} << (scale.shift - 1);
  if (rounding == Rounding::kDouble && scale.can_round_twice()) {
    round += value >= 0 ? 1 << 30 : -(1 << 30);
  }
  return (value * scale.multiplier + round) >> scale.shift;
}

/// The scale by which AVG_POOL2D divides by `count`, for 0 < count <= 2^31.
constexpr Scale reciprocal_scale(int64_t count) {
  const int k = static_cast<int>(std::bit_width(static_cast<uint64_t>(count - 1)));
  const int64_t numerator = ((int64_t{1} << 30) + 1) << k;
  return {static_cast<int32_t>(numerator / count), 30 + k};
}

/// The low `bits` bits of `value`, sign-extended.
constexpr int64_t wrap(int64_t value, int bits) {
  return static_cast<int64_t>(static_cast<uint64_t>(value) << (64 - bits)) >> (64 - bits);
}

/// The low `bits` bits of `value`, zero-extended.
constexpr uint64_t zero_extend(int64_t value, int bits) {
  return static_cast<uint64_t>(value) << (64 - bits) >> (64 - bits);
}

}  // namespace assay
