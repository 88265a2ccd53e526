#include "base/fixed_math.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace assay {
namespace {

constexpr FixedMath kWord(32);
constexpr int64_t kSqrtHalf = 1518500250;

int leading_zeros(int64_t word) { return std::countl_zero(static_cast<uint32_t>(word)); }

// Of numbers that are not negative.
int64_t mean(int64_t a, int64_t b) { return (a + b + 1) / 2; }

}  // namespace

int64_t saturating_scale(int64_t value, Scale scale, Rounding rounding) {
  if (scale.shift > 62) return 0;
  scale.shift = std::max(scale.shift, 1);
  return std::clamp<int64_t>(apply_scale(value, scale, rounding), INT32_MIN, INT32_MAX);
}

int64_t FixedMath::multiply(int64_t a, int64_t b) const {
  return std::min((a * b + (int64_t{1} << (bits_ - 2))) >> (bits_ - 1), one());
}

int64_t FixedMath::saturating_shift_left(int64_t value, int shift) const {
  return std::clamp(value << std::min(shift, bits_ - 1), -one() - 1, one());
}

// Four terms of the Taylor series around -1/8, for -1/4 <= x < 0.
int64_t FixedMath::exp_of_last_quarter(int64_t x) const {
  const int64_t centre = narrowed(1895147668), third = narrowed(715827883);
  const int64_t d = x + (int64_t{1} << (bits_ - 4));
  const int64_t d2 = multiply(d, d), d3 = multiply(d2, d), d4 = multiply(d2, d2);
  const int64_t higher = rounding_shift(multiply(rounding_shift(d4, 2) + d3, third) + d2, 1);
  return std::min(centre + multiply(centre, d + higher), one());
}

int64_t FixedMath::exp(int64_t x, int integer_bits) const {
  // exp(-1/4), exp(-1/2) and so on to exp(-16).
  constexpr int64_t kFactors[] = {1672461947, 1302514674, 790015084, 290630308,
                                  39332535,   720401,     242};
  const int quarter_bit = bits_ - 3 - integer_bits;
  const int64_t quarter = int64_t{1} << quarter_bit;
  if (x == 0) return one();
  if (x < -128 * quarter) return 0;
  const int64_t last = (x & (quarter - 1)) - quarter;
  int64_t result = exp_of_last_quarter(saturating_shift_left(last, integer_bits));
  int64_t quarters = (last - x) >> quarter_bit;
  for (const int64_t factor : kFactors) {
    if ((quarters & 1) != 0) result = multiply(result, narrowed(factor));
    quarters >>= 1;
  }
  return result;
}

// The result has two integer bits.
int64_t FixedMath::two_over_one_plus(int64_t x) const {
  const int64_t divisor = mean(x, one()), unit = int64_t{1} << (bits_ - 3);
  int64_t guess = narrowed(kFirstGuess) + multiply(divisor, narrowed(kGuessSlope));
  for (int step = 0; step < kNewtonSteps; ++step) {
    guess += saturating_shift_left(multiply(guess, unit - multiply(divisor, guess)), 2);
  }
  return guess;
}

int64_t FixedMath::one_over_one_plus(int64_t x) const {
  return saturating_shift_left(two_over_one_plus(x), 1);
}

int64_t FixedMath::logistic(int64_t x, int integer_bits) const {
  if (x == 0) return int64_t{1} << (bits_ - 2);
  const int64_t upper = one_over_one_plus(exp(-std::abs(x), integer_bits));
  return x > 0 ? upper : one() - upper;
}

int64_t FixedMath::tanh(int64_t x, int integer_bits) const {
  if (x == 0) return 0;
  // With one more integer bit the same bits stand for 2x.
  const int64_t decay = exp(-std::abs(x), integer_bits + 1);
  const int64_t upper =
      saturating_shift_left(two_over_one_plus(decay) - (int64_t{1} << (bits_ - 3)), 2);
  return x > 0 ? upper : -upper;
}

Reciprocal fixed_reciprocal(int64_t x) {
  const int zeros = std::countl_zero(static_cast<uint64_t>(x));
  const auto above_one = static_cast<int64_t>(static_cast<uint64_t>(x) << zeros << 1 >> 33);
  return {kWord.one_over_one_plus(above_one), 63 - zeros};
}

Scale fixed_inverse_sqrt(int32_t x) {
  if (x <= 1) return {INT32_MAX, 31};
  // Powers of four bring x between 2^27 and 2^29.
  int shift = 11;
  for (; x >= 1 << 29; x /= 4) ++shift;
  for (; x < 1 << 27; x *= 4) --shift;

  // Newton's method, in Q3.28.
  const int64_t half_x = rounding_shift(x >> 1, 1), three_halves = 3 << 27;
  int64_t root = 1 << 28;
  for (int step = 0; step < 5; ++step) {
    const int64_t cube =
        kWord.saturating_shift_left(kWord.multiply(kWord.multiply(root, root), root), 6);
    root = kWord.saturating_shift_left(
        kWord.multiply(three_halves, root) - kWord.multiply(half_x, cube), 3);
  }
  root = kWord.multiply(root, kSqrtHalf);
  return {static_cast<int32_t>(root << std::max(-shift, 0)), 31 + std::max(shift, 0)};
}

int64_t fixed_log(int32_t x) {
  constexpr int64_t kLog2 = 1488522236, kFourthRootOfHalf = 1805811301;
  const auto times = [](int64_t a, int64_t b) { return kWord.multiply(a, b); };

  // x is r * 2^power, with r near the fourth root of 1/2 and the power in Q6.25. Of two ways to
  // split it, the one with the smaller r holds.
  const int zeros_a = leading_zeros(x), zeros_b = leading_zeros(times(x, kSqrtHalf)) - 1;
  const int64_t r_a = kWord.saturating_shift_left(times(int64_t{x} << (zeros_a - 1), kSqrtHalf), 1);
  const int64_t r = std::min(r_a, kWord.saturating_shift_left(x, zeros_b));
  const int64_t power = int64_t{std::max(4 * (12 - zeros_a) + 1, 4 * (12 - zeros_b) - 1)} << 23;

  // A rational approximation of the rest.
  const int64_t p = mean(r, kFourthRootOfHalf), q = 2 * (r - kFourthRootOfHalf), q2 = times(q, q);
  const int64_t numerator = times(q, r) + times(times(q, q2), 117049297);
  const int64_t above_one = times(p, 1057819769 + q + times(127690142, q2)) + times(638450708, q);
  const int64_t rest = times(rounding_shift(numerator, 6), kWord.one_over_one_plus(above_one));
  return kWord.saturating_shift_left(times(power, kLog2) + rest, 1);
}

}  // namespace assay
