// Binary floating-point formats of at most 32 bits, described by their fields.
#pragma once

#include <cstdint>

namespace assay {

struct FloatFormat {
  enum class Specials {
    kIeee,     // The highest exponent holds the infinities and NaNs.
    kNanOnly,  // Only all ones is a NaN.
    kNone,
  };

  int exponent_bits;
  int fraction_bits;
  Specials specials;

  constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }

  double smallest_normal() const;
  double largest() const;

  double decode(uint32_t bits) const;

  /// Rounds to nearest, ties to even. What is too large becomes an infinity, else a NaN, else the
  /// largest number, whichever the format has. Without NaNs, a NaN becomes 0.
  uint32_t encode(double value) const;
};

inline constexpr FloatFormat kBinary32{8, 23, FloatFormat::Specials::kIeee};
inline constexpr FloatFormat kBinary16{5, 10, FloatFormat::Specials::kIeee};
inline constexpr FloatFormat kBrain16{8, 7, FloatFormat::Specials::kIeee};
inline constexpr FloatFormat kE4M3{4, 3, FloatFormat::Specials::kNanOnly};
inline constexpr FloatFormat kE5M2{5, 2, FloatFormat::Specials::kIeee};
inline constexpr FloatFormat kE2M3{2, 3, FloatFormat::Specials::kNone};
inline constexpr FloatFormat kE3M2{3, 2, FloatFormat::Specials::kNone};
inline constexpr FloatFormat kE2M1{2, 1, FloatFormat::Specials::kNone};

/// A block's scale is 2^(byte - 127), or NaN for 255. It has no sign and no zero.
double decode_e8m0(uint8_t bits);
uint8_t encode_e8m0(double value);

}  // namespace assay
