#include <bit>
#include <cmath>
#include <functional>

#include "base/fixed_point.h"
#include "ops/bounds.h"
#include "ops/families.h"
#include "ops/families/broadcast.h"
#include "ops/families/elementwise.h"
#include "ops/families/numbers.h"

namespace assay::ops {
namespace {

template <class Function>
void zip_numbers(const Call& call, const Function& function) {
  with_number_type(call.input(0), [&]<class Number>(Number) { zip<Number>(call, function); });
}

void run_add(const Call& call) {
  zip_numbers(call,
              [&, width = input_bits(call)](auto a, auto b) { return call.add(a, b, width); });
}

void run_sub(const Call& call) {
  zip_numbers(call,
              [&, width = input_bits(call)](auto a, auto b) { return call.subtract(a, b, width); });
}

template <class Function>
void run_on_integers(const Call& call) {
  zip<int64_t>(call, Function());
}

template <class Comparison>
void run_comparison(const Call& call) {
  zip_numbers(call, Comparison());
}

template <Extremum::Kind kKind>
void run_extremum(const Call& call) {
  zip_numbers(call, Extremum(kKind, call));
}

void check_mul(Check& check) {
  check.expect_shape(2, {1});
  check_binary(check);
}

void run_mul(const Call& call) {
  const int64_t shift = call.input(2).integer(0);
  call.require(shift >= 0 && shift <= 63, "shift must be 0 to 63, but is {}", shift);
  call.require(shift == 0 || call.input(0).dtype() == DType::kInt32,
               "only int32 may be shifted, but shift is {}", shift);
  if (call.output().is_float()) return zip<double>(call, std::multiplies());
  zip<int64_t>(call, [&](int64_t a, int64_t b) {
    if (shift == 0)
      return static_cast<int64_t>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
    // Rounds in two steps, since adding half of 2^63 could overflow.
    return call.fit(((a * b >> (shift - 1)) + 1) >> 1, 32);
  });
}

void run_intdiv(const Call& call) {
  zip<int64_t>(call, [&](int64_t a, int64_t b) {
    call.require(b != 0, "the divisor must not be 0, but {} is divided by it", a);
    return b == -1 ? call.subtract(0, a, input_bits(call)) : a / b;
  });
}

void run_pow(const Call& call) {
  zip<double>(call, [&](double base, double exponent) {
    call.require(
        std::isfinite(base) && std::isfinite(exponent) && (base > 0 || (base == 0 && exponent > 0)),
        "the operands must be finite, and the base positive or 0 with a positive "
        "exponent, but they are {} and {}",
        base, exponent);
    return std::pow(base, exponent);
  });
}

void run_atan2(const Call& call) {
  zip<double>(call, [](double y, double x) { return std::atan2(y, x); });
}

void run_hypot(const Call& call) {
  zip<double>(call, [](double a, double b) { return std::hypot(a, b); });
}

void run_ieee_pow(const Call& call) {
  zip<double>(call, [](double base, double exponent) { return std::pow(base, exponent); });
}

template <class Shift>
void shift_each(const Call& call, const Shift& shift) {
  zip<int64_t>(call, [&, width = input_bits(call)](int64_t value, int64_t amount) {
    call.require(amount >= 0 && amount < width, "a shift must be 0 to {}, but is {}", width - 1,
                 amount);
    return shift(value, amount);
  });
}

void run_arithmetic_right_shift(const Call& call) {
  shift_each(call, [round = call.attributes().get(attr::kRound)](int64_t value, int64_t amount) {
    return (value >> amount) + (round && amount > 0 ? (value >> (amount - 1)) & 1 : 0);
  });
}

void run_left_shift(const Call& call) {
  shift_each(call, [](int64_t value, int64_t amount) { return value << amount; });
}

void run_right_shift(const Call& call) {
  shift_each(call, [width = input_bits(call)](int64_t value, int64_t amount) {
    return zero_extend(value, width) >> amount;
  });
}

void check_select(Check& check) {
  const Shape choices = broadcast_shapes(check, check.input(1).shape(), check.input(2).shape());
  check.infer(broadcast_shapes(check, check.input(0).shape(), choices));
}

void run_select(const Call& call) {
  const Operand &condition = call.input(0), &output = call.output();
  for (int64_t i = 0; i < output.size(); ++i) {
    const bool first = condition.integer(broadcast_offset(output, condition, i)) != 0;
    const Operand& chosen = call.input(first ? 1 : 2);
    output.copy(i, chosen, broadcast_offset(output, chosen, i));
  }
}

Wide shift_down(Wide value, Wide amount) { return value >> amount; }
Wide shift_rounded(Wide value, Wide amount) {
  return (value + ((Wide{1} << amount) >> 1)) >> amount;
}

Interval range_of_add(Bounding& node) {
  return node.fit(node.of(0) + node.of(1), input_bits(node));
}
Interval range_of_sub(Bounding& node) {
  return node.fit(node.of(0) - node.of(1), input_bits(node));
}

Interval range_of_mul(Bounding& node) {
  const int64_t shift = node.input(2).integer(0);
  node.expect(shift == 0 || (shift > 0 && shift <= 63 && node.input(0).dtype() == DType::kInt32));
  const Interval products = node.of(0) * node.of(1);
  if (shift == 0 || !node.is_proven()) return products;
  return node.fit(at_corners(products, Interval::point(shift), shift_rounded), 32);
}

Interval range_of_intdiv(Bounding& node) {
  const Interval a = node.of(0), b = node.of(1);
  node.expect(!b.contains(0));
  return node.fit(b.contains(0) ? hull(a, -a) : at_corners(a, b, std::divides()), input_bits(node));
}

Interval range_of_maximum(Bounding& node) {
  return at_corners(node.of(0), node.of(1), [](Wide a, Wide b) { return std::max(a, b); });
}

Interval range_of_minimum(Bounding& node) {
  return at_corners(node.of(0), node.of(1), [](Wide a, Wide b) { return std::min(a, b); });
}

Interval shift_amounts(Bounding& node) {
  const Interval amounts = node.of(1), allowed{0, input_bits(node) - 1};
  node.expect(amounts.lies_in(allowed));
  return amounts.clamped(allowed);
}

Interval range_of_arithmetic_right_shift(Bounding& node) {
  const auto shift = node.attributes().get(attr::kRound) ? shift_rounded : shift_down;
  return at_corners(node.of(0), shift_amounts(node), shift);
}

Interval range_of_left_shift(Bounding& node) {
  return at_corners(node.of(0), shift_amounts(node),
                    [](Wide value, Wide amount) { return value << amount; });
}

Interval range_of_right_shift(Bounding& node) {
  return at_corners(as_unsigned(node.of(0), input_bits(node)), shift_amounts(node), shift_down);
}

Interval range_of_and(Bounding& node) {
  const int width = input_bits(node);
  return {0,
          std::min(as_unsigned(node.of(0), width).highest, as_unsigned(node.of(1), width).highest)};
}

Interval range_of_or(Bounding& node) {
  const Interval both = hull(node.of(0), node.of(1));
  const auto magnitude = static_cast<uint64_t>(std::max(both.highest, -both.lowest - 1));
  const Interval room = Interval::of_bits(static_cast<int>(std::bit_width(magnitude)) + 1);
  return {both.lowest < 0 ? room.lowest : 0, room.highest};
}

Interval range_of_select(Bounding& node) { return hull(node.of(1), node.of(2)); }

}  // namespace

std::vector<Operator> binary_operators() {
  constexpr std::string_view kBinary = "input1: T, input2: T -> output: T";
  constexpr std::string_view kComparison = "input1: T, input2: T -> output: bool";
  const std::vector<TypeRule> summable = {{"int32|int64|float"}};
  const std::vector<TypeRule> ordered = {{"int32", "PRO-INT"}, {"int64|float"}};
  const std::vector<TypeRule> bitwise = {{"int8|int16|int32", "PRO-INT"}, {"int64"}};
  const std::vector<TypeRule> shiftable = {{"int8|int16|int32|int64"}};
  return {
      {Op::kAdd,
       kBinary,
       summable,
       check_binary,
       run_add,
       {.traits = kCorrectlyRounded, .range = range_of_add}},
      {Op::kSub,
       kBinary,
       summable,
       check_binary,
       run_sub,
       {.traits = kCorrectlyRounded, .range = range_of_sub}},
      {Op::kMul,
       "input1: In, input2: In, const shift: int8 -> output: Out",
       {{"int8|int16 int32", "PRO-INT"},
        {"int32 int32"},
        {"int64 int64"},
        {"float16 float16"},
        {"bfloat16 bfloat16"},
        {"float32 float32"}},
       check_mul,
       run_mul,
       {.traits = kCorrectlyRounded, .range = range_of_mul}},
      {Op::kIntdiv,
       kBinary,
       {{"int32|int64"}},
       check_binary,
       run_intdiv,
       {.range = range_of_intdiv}},
      {Op::kPow,
       kBinary,
       {{"float"}},
       check_binary,
       run_pow,
       {.traits = kTranscendental, .error_bound = bound_pow}},
      // POW as it was before 1.0, defined for all operands.
      {Op::kIeeePow,
       kBinary,
       {{"float"}},
       check_binary,
       run_ieee_pow,
       {.needs = kExtra, .traits = kTranscendental, .range = any_value}},
      {Op::kAtan2,
       kBinary,
       {{"float"}},
       check_binary,
       run_atan2,
       {.needs = kExtra, .traits = kTranscendental, .range = any_value}},
      {Op::kHypot,
       kBinary,
       {{"float"}},
       check_binary,
       run_hypot,
       {.needs = kExtra, .traits = kTranscendental, .range = any_value}},
      {Op::kMaximum,
       kBinary,
       ordered,
       check_binary,
       run_extremum<Extremum::kMaximum>,
       {.attributes = {attr::kNanMode}, .traits = kNeverRounds, .range = range_of_maximum}},
      {Op::kMinimum,
       kBinary,
       ordered,
       check_binary,
       run_extremum<Extremum::kMinimum>,
       {.attributes = {attr::kNanMode}, .traits = kNeverRounds, .range = range_of_minimum}},
      {Op::kArithmeticRightShift,
       kBinary,
       bitwise,
       check_binary,
       run_arithmetic_right_shift,
       {.attributes = {attr::kRound}, .range = range_of_arithmetic_right_shift}},
      {Op::kLogicalLeftShift,
       kBinary,
       shiftable,
       check_binary,
       run_left_shift,
       {.range = range_of_left_shift}},
      {Op::kLogicalRightShift,
       kBinary,
       shiftable,
       check_binary,
       run_right_shift,
       {.range = range_of_right_shift}},
      {Op::kBitwiseAnd,
       kBinary,
       bitwise,
       check_binary,
       run_on_integers<std::bit_and<>>,
       {.range = range_of_and}},
      {Op::kBitwiseOr,
       kBinary,
       bitwise,
       check_binary,
       run_on_integers<std::bit_or<>>,
       {.range = range_of_or}},
      {Op::kBitwiseXor,
       kBinary,
       bitwise,
       check_binary,
       run_on_integers<std::bit_xor<>>,
       {.range = range_of_or}},
      {Op::kLogicalAnd,
       kBinary,
       {{"bool"}},
       check_binary,
       run_on_integers<std::bit_and<>>,
       {.range = any_value}},
      {Op::kLogicalOr,
       kBinary,
       {{"bool"}},
       check_binary,
       run_on_integers<std::bit_or<>>,
       {.range = any_value}},
      {Op::kLogicalXor,
       kBinary,
       {{"bool"}},
       check_binary,
       run_on_integers<std::bit_xor<>>,
       {.range = any_value}},
      {Op::kEqual,
       kComparison,
       ordered,
       check_binary,
       run_comparison<std::equal_to<>>,
       {.range = any_value}},
      {Op::kGreater,
       kComparison,
       ordered,
       check_binary,
       run_comparison<std::greater<>>,
       {.range = any_value}},
      {Op::kGreaterEqual,
       kComparison,
       ordered,
       check_binary,
       run_comparison<std::greater_equal<>>,
       {.range = any_value}},
      {Op::kSelect,
       "input1: bool, input2: T, input3: T -> output: T",
       {{"int8|int16|int32", "PRO-INT"}, {"bool|int64|float"}},
       check_select,
       run_select,
       {.traits = kNeverRounds, .range = range_of_select}},
  };
}

}  // namespace assay::ops
