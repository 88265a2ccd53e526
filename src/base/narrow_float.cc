#include "base/narrow_float.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace assay {
namespace {

using Specials = FloatFormat::Specials;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// Faster than ldexp, for the exponents of normal doubles.
double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
}

uint32_t sign_bit(const FloatFormat& format) {
  return uint32_t{1} << (format.exponent_bits + format.fraction_bits);
}

uint32_t largest_bits(const FloatFormat& format) {
  const uint32_t all_ones = sign_bit(format) - 1;
  if (format.specials == Specials::kIeee) return all_ones - (uint32_t{1} << format.fraction_bits);
  return format.specials == Specials::kNanOnly ? all_ones - 1 : all_ones;
}

}  // namespace

double FloatFormat::smallest_normal() const { return power_of_two(1 - bias()); }

double FloatFormat::largest() const { return decode(largest_bits(*this)); }

double FloatFormat::decode(uint32_t bits) const {
  const uint32_t magnitude = bits & (sign_bit(*this) - 1);
  const uint32_t hidden_bit = uint32_t{1} << fraction_bits;
  const uint32_t fraction = magnitude & (hidden_bit - 1);
  const int exponent = static_cast<int>(magnitude >> fraction_bits);
  double value = kNan;
  if (magnitude <= largest_bits(*this)) {
    value = (exponent > 0 ? hidden_bit + fraction : fraction) *
            power_of_two(std::max(exponent, 1) - bias() - fraction_bits);
  } else if (fraction == 0) {
    value = std::numeric_limits<double>::infinity();
  }
  return (bits & sign_bit(*this)) != 0 ? -value : value;
}

uint32_t FloatFormat::encode(double value) const {
  const uint32_t largest = largest_bits(*this);
  const uint32_t sign = std::signbit(value) ? sign_bit(*this) : 0;
  if (std::isnan(value)) {
    if (specials == Specials::kNone) return 0;
    return (largest + 1) | uint32_t{1} << (fraction_bits - 1);
  }
  const uint32_t overflow = specials == Specials::kNone ? largest : largest + 1;
  const double magnitude = std::abs(value);
  const int exponent = std::max(std::ilogb(magnitude), 1 - bias());
  if (exponent > bias() + 1) return sign | overflow;

  // The hidden bit adds one to the exponent field, as does a carry out of the fraction.
  const double significand = std::nearbyint(magnitude * power_of_two(fraction_bits - exponent));
  const uint64_t bits = (static_cast<uint64_t>(exponent + bias() - 1) << fraction_bits) +
                        static_cast<uint64_t>(significand);
  return sign | static_cast<uint32_t>(std::min<uint64_t>(bits, overflow));
}

double decode_e8m0(uint8_t bits) { return bits == 255 ? kNan : power_of_two(bits - 127); }

uint8_t encode_e8m0(double value) {
  if (!(value >= 0 && value < 0x1.8p127)) return 255;
  // The factor moves the midpoint between two powers of two onto the higher one.
  return static_cast<uint8_t>(std::max(std::ilogb(value / 0.75), -127) + 127);
}

}  // namespace assay
