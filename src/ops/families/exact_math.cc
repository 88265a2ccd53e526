// Element-wise arithmetic that TOSA has only approximately, or not at all.
#include "ops/families/exact_math.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/fixed_math.h"
#include "ops/families.h"
#include "ops/families/broadcast.h"
#include "ops/families/elementwise.h"
#include "ops/families/numbers.h"

namespace assay::ops {
namespace {

int64_t round_and_saturate(double value) {
  constexpr double kBound = kRealRescaleBound;
  return std::isnan(value) ? 0 : std::llround(std::clamp(value, -kBound, kBound));
}

void run_divide(const Call& call) {
  zip<double>(call, [](double a, double b) { return a / b; });
}

void run_remainder(const Call& call) {
  zip<double>(call, [](double a, double b) { return std::fmod(a, b); });
}

void run_sqrt(const Call& call) { map_real(call, std::sqrt); }
void run_round_away(const Call& call) { map_real(call, std::round); }
void run_round_even(const Call& call) { map_real(call, std::nearbyint); }

void check_wide_table(Check& check) {
  check.expect_shape(1, {65536});
  check_unary(check);
}

void run_wide_table(const Call& call) {
  map<int64_t>(call, [&](int64_t x) { return call.input(1).integer(x + 32768); });
}

void check_real_rescale(Check& check) {
  const int64_t terms = std::ssize(check.inputs()) - 1;
  check.error_if(terms < 1, "there must be at least one term");
  const Shape& shape = check.input(1).shape();
  check.expect_shape(0, {terms, kUnknownDimension});
  const int64_t channels = check.input(0).dim(1);
  check.error_if(channels != 1 && (shape.empty() || channels != shape.back()),
                 "a term must have one scale or one for each channel, but has {}", channels);
  for (int64_t term = 2; term <= terms; ++term) check.expect_shape(term, shape);
  check.infer(shape);
}

void run_real_rescale(const Call& call) {
  const Operand& scales = call.input(0);
  const int64_t channels = scales.dim(1);
  for (int64_t i = 0; i < call.output().size(); ++i) {
    double sum = 0;
    for (int64_t term = 0; term < scales.dim(0); ++term) {
      sum += static_cast<double>(call.input(term + 1).integer(i)) *
             scales.real(term * channels + i % channels);
    }
    call.output().set(i, round_and_saturate(sum));
  }
}

void run_quantized_divide(const Call& call) {
  const Scale scale = stated_scale(call.attributes());
  const Rounding rounding = stated_rounding(call.attributes());
  const double ratio = call.attributes().get(attr::kRatio);
  zip<int64_t>(call, [&](int64_t a, int64_t b) {
    const double real = ratio * static_cast<double>(a) / static_cast<double>(b);
    if (b == 0) return round_and_saturate(real);
    if (b < 0) a = -a;
    const Reciprocal inverse = fixed_reciprocal(std::abs(b));
    const int headroom = std::countl_zero(static_cast<uint32_t>(a < 0 ? ~a : a)) - 1;
    const int total_shift = scale.shift + inverse.exponent + headroom;
    if (total_shift < 31 || total_shift > 62) return round_and_saturate(real);
    const int64_t quotient = FixedMath(32).multiply(a << headroom, inverse.fraction);
    return apply_scale(quotient, {scale.multiplier, total_shift}, rounding);
  });
}

Interval range_of_real_rescale(Bounding& /*node*/) {
  return {-kRealRescaleBound, kRealRescaleBound};
}

}  // namespace

std::vector<Operator> exact_math_operators() {
  constexpr std::string_view kUnary = "input: T -> output: T";
  constexpr std::string_view kBinary = "input1: T, input2: T -> output: T";
  const std::vector<TypeRule> floats = {{"float32"}};
  return {
      // The single operations of IEEE 754. REMAINDER has the sign of input1, as C's fmod.
      {Op::kDivide,
       kBinary,
       floats,
       check_binary,
       run_divide,
       {.needs = kExtra, .traits = kCorrectlyRounded, .range = any_value}},
      {Op::kRemainder,
       kBinary,
       floats,
       check_binary,
       run_remainder,
       {.needs = kExtra, .traits = kCorrectlyRounded, .range = any_value}},
      {Op::kSqrt,
       kUnary,
       floats,
       check_unary,
       run_sqrt,
       {.needs = kExtra, .traits = kCorrectlyRounded, .range = any_value}},
      {Op::kRoundTiesAway,
       kUnary,
       floats,
       check_unary,
       run_round_away,
       {.needs = kExtra, .traits = kCorrectlyRounded, .range = any_value}},
      {Op::kRoundTiesEven,
       kUnary,
       floats,
       check_unary,
       run_round_even,
       {.needs = kExtra, .traits = kCorrectlyRounded, .range = any_value}},
      // table[input + 32768].
      {Op::kWideTable,
       "input: int16, const table: int16 -> output: int16",
       {},
       check_wide_table,
       run_wide_table,
       {.needs = kExtra, .traits = kPerImage, .range = any_value}},
      // The sum of term[k] * scales[k, channel] in float64, with ties away from zero.
      {Op::kRealRescale,
       "const scales: float64, terms...: T -> output: int32",
       {{"int32|int48"}},
       check_real_rescale,
       run_real_rescale,
       {.needs = kExtra, .range = range_of_real_rescale}},
      // input1 / input2 * multiplier / 2^shift by way of TFLite's fixed-point reciprocal. Where
      // that would shift out of bounds, it is input1 / input2 * ratio in float64.
      {Op::kQuantizedDivide,
       kBinary,
       {{"int32"}},
       check_binary,
       run_quantized_divide,
       {.needs = kExtra,
        .attributes = {attr::kMultiplier, attr::kShift, attr::kDoubleRound, attr::kRatio},
        .range = any_value}},
  };
}

}  // namespace assay::ops
