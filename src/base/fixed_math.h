// Functions of fixed-point numbers, bit for bit as TFLite computes them with gemmlowp. "Qi.f" has a
// sign, i integer bits and f fraction bits.
#pragma once

#include <cstdint>

#include "base/fixed_point.h"

namespace assay {

/// value / 2^shift, with ties away from zero, for 0 <= shift <= 62.
constexpr int64_t rounding_shift(int64_t value, int shift) {
  if (shift == 0) return value;
  return (value + (int64_t{1} << (shift - 1)) - (value < 0 ? 1 : 0)) >> shift;
}

/// apply_scale for any shift. A result beyond 32 bits saturates.
int64_t saturating_scale(int64_t value, Scale scale, Rounding rounding);

/// Arithmetic on numbers of 16 or 32 bits. Results without a stated format have no integer bits.
class FixedMath {
 public:
  explicit constexpr FixedMath(int bits) : bits_(bits) {}

  /// The nearest that a number without integer bits comes to 1.
  constexpr int64_t one() const { return (int64_t{1} << (bits_ - 1)) - 1; }

  /// The integer bits of the factors add up. Ties go up.
  int64_t multiply(int64_t a, int64_t b) const;
  int64_t saturating_shift_left(int64_t value, int shift) const;

  /// For x <= 0.
  int64_t exp(int64_t x, int integer_bits) const;
  int64_t logistic(int64_t x, int integer_bits) const;
  int64_t tanh(int64_t x, int integer_bits) const;
  /// For 0 <= x < 1.
  int64_t one_over_one_plus(int64_t x) const;

  /// Newton's method for 1 / d, with d from 1/2 to 1, starts at kFirstGuess + kGuessSlope * d: at
  /// 48/17 - 32/17 d, in Q2.29.
  static constexpr int64_t kFirstGuess = 1515870810;
  static constexpr int64_t kGuessSlope = -1010580540;
  static constexpr int kNewtonSteps = 3;

 private:
  int64_t narrowed(int64_t constant) const { return rounding_shift(constant, 32 - bits_); }
  int64_t exp_of_last_quarter(int64_t x) const;
  int64_t two_over_one_plus(int64_t x) const;

  int bits_;
};

/// 1 / x is fraction / 2^(31 + exponent).
struct Reciprocal {
  int64_t fraction;
  int exponent;
};

/// For a positive integer.
Reciprocal fixed_reciprocal(int64_t x);

/// 1 / sqrt(x) of an integer. Below 2 it is 1.
Scale fixed_inverse_sqrt(int32_t x);

/// The natural logarithm, from Q12.19 to Q5.26, for x >= 1.
int64_t fixed_log(int32_t x);

}  // namespace assay
