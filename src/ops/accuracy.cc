#include "ops/accuracy.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "graph/elements.h"

namespace assay::ops {

FloatTraits::FloatTraits(DType dtype) : dtype(dtype), may_flush(bits_of(dtype) >= 16) {
  if (const FloatFormat* format = graph::float_format(dtype)) {
    smallest_normal = format->smallest_normal();
    largest = format->largest();
    fraction_bits = format->fraction_bits;
    has_infinity = format->specials == FloatFormat::Specials::kIeee;
    has_nan = format->specials != FloatFormat::Specials::kNone;
  } else if (dtype == DType::kMxInt8) {
    smallest_normal = 1.0 / 64;
    largest = 127.0 / 64;
  } else if (dtype == DType::kFloat8E8M0) {
    smallest_normal = 0x1p-127;
    largest = 0x1p127;
    has_nan = true;
  } else {
    smallest_normal = std::numeric_limits<double>::min();
    largest = std::numeric_limits<double>::max();
    fraction_bits = std::numeric_limits<double>::digits - 1;
    has_infinity = has_nan = true;
  }
  lowest = dtype == DType::kMxInt8 ? -2 : -largest;
}

double FloatTraits::ulp(double value) const {
  if (dtype == DType::kMxInt8) return smallest_normal;
  if (!std::isfinite(value) || value == 0) return 0;
  return std::ldexp(1.0, std::ilogb(std::max(std::abs(value), smallest_normal)) - fraction_bits);
}

double FloatTraits::absolute_error(double magnitude, double factor, double lower_bound,
                                   double divisor) const {
  if (!std::isfinite(factor) && magnitude == 0) return 0;
  double value = std::max(std::abs(magnitude), smallest_normal);
  if (lower_bound > 0) value = std::max(lower_bound / factor, value);
  return std::exp2(-fraction_bits / divisor) * value * factor;
}

}  // namespace assay::ops
