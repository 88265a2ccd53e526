#include <cmath>
#include <functional>

#include "base/fixed_point.h"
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

int bits(const Call& call) { return bits_of(call.input(0).dtype()); }

void run_add(const Call& call) {
  zip_numbers(call, [&, width = bits(call)](auto a, auto b) { return call.add(a, b, width); });
}

void run_sub(const Call& call) {
  zip_numbers(call, [&, width = bits(call)](auto a, auto b) { return call.subtract(a, b, width); });
}

template <class Function>
void run_on_integers(const Call& call) {
  zip<int64_t>(call, Function());
}

template <class Comparison>
void run_comparison(const Call& call) {
  zip_numbers(call, Comparison());
}

void check_extremum(Check& check) {
  check_nan_mode(check);
  check_binary(check);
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
    return b == -1 ? call.subtract(0, a, bits(call)) : a / b;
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

void run_ieee_pow(const Call& call) {
  zip<double>(call, [](double base, double exponent) { return std::pow(base, exponent); });
}

template <class Shift>
void shift_each(const Call& call, const Shift& shift) {
  zip<int64_t>(call, [&, width = bits(call)](int64_t value, int64_t amount) {
    call.require(amount >= 0 && amount < width, "a shift must be 0 to {}, but is {}", width - 1,
                 amount);
    return shift(value, amount);
  });
}

void run_arithmetic_right_shift(const Call& call) {
  shift_each(call, [round = call.attributes().flag("round")](int64_t value, int64_t amount) {
    return (value >> amount) + (round && amount > 0 ? (value >> (amount - 1)) & 1 : 0);
  });
}

void run_left_shift(const Call& call) {
  shift_each(call, [](int64_t value, int64_t amount) { return value << amount; });
}

void run_right_shift(const Call& call) {
  shift_each(call, [width = bits(call)](int64_t value, int64_t amount) {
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

}  // namespace

std::vector<Operator> binary_operators() {
  constexpr std::string_view kBinary = "input1: T, input2: T -> output: T";
  constexpr std::string_view kComparison = "input1: T, input2: T -> output: bool";
  const std::vector<TypeRule> summable = {{"int32|int64|float"}};
  const std::vector<TypeRule> ordered = {{"int32", "PRO-INT"}, {"int64|float"}};
  const std::vector<TypeRule> bitwise = {{"int8|int16|int32", "PRO-INT"}, {"int64"}};
  const std::vector<TypeRule> shiftable = {{"int8|int16|int32|int64"}};
  return {
      {"ADD", kBinary, summable, check_binary, run_add},
      {"SUB", kBinary, summable, check_binary, run_sub},
      {"MUL",
       "input1: In, input2: In, const shift: int8 -> output: Out",
       {{"int8|int16 int32", "PRO-INT"},
        {"int32 int32"},
        {"int64 int64"},
        {"float16 float16"},
        {"bfloat16 bfloat16"},
        {"float32 float32"}},
       check_mul,
       run_mul},
      {"INTDIV", kBinary, {{"int32|int64"}}, check_binary, run_intdiv},
      {"POW", kBinary, {{"float"}}, check_binary, run_pow},
      // POW as it was before 1.0, defined for all operands.
      {"IEEE_POW", kBinary, {{"float"}}, check_binary, run_ieee_pow, kExtra},
      {"MAXIMUM", kBinary, ordered, check_extremum, run_extremum<Extremum::kMaximum>},
      {"MINIMUM", kBinary, ordered, check_extremum, run_extremum<Extremum::kMinimum>},
      {"ARITHMETIC_RIGHT_SHIFT", kBinary, bitwise, check_binary, run_arithmetic_right_shift},
      {"LOGICAL_LEFT_SHIFT", kBinary, shiftable, check_binary, run_left_shift},
      {"LOGICAL_RIGHT_SHIFT", kBinary, shiftable, check_binary, run_right_shift},
      {"BITWISE_AND", kBinary, bitwise, check_binary, run_on_integers<std::bit_and<>>},
      {"BITWISE_OR", kBinary, bitwise, check_binary, run_on_integers<std::bit_or<>>},
      {"BITWISE_XOR", kBinary, bitwise, check_binary, run_on_integers<std::bit_xor<>>},
      {"LOGICAL_AND", kBinary, {{"bool"}}, check_binary, run_on_integers<std::bit_and<>>},
      {"LOGICAL_OR", kBinary, {{"bool"}}, check_binary, run_on_integers<std::bit_or<>>},
      {"LOGICAL_XOR", kBinary, {{"bool"}}, check_binary, run_on_integers<std::bit_xor<>>},
      {"EQUAL", kComparison, ordered, check_binary, run_comparison<std::equal_to<>>},
      {"GREATER", kComparison, ordered, check_binary, run_comparison<std::greater<>>},
      {"GREATER_EQUAL", kComparison, ordered, check_binary, run_comparison<std::greater_equal<>>},
      {"SELECT",
       "input1: bool, input2: T, input3: T -> output: T",
       {{"int8|int16|int32", "PRO-INT"}, {"bool|int64|float"}},
       check_select,
       run_select},
  };
}

}  // namespace assay::ops
