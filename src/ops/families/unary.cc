#include <algorithm>
#include <bit>
#include <cmath>

#include "base/fixed_point.h"
#include "ops/families.h"
#include "ops/families/elementwise.h"
#include "ops/families/numbers.h"

namespace assay::ops {
namespace {

int bits(const Call& call) { return bits_of(call.input(0).dtype()); }

void run_ceil(const Call& call) { map_real(call, std::ceil); }
void run_floor(const Call& call) { map_real(call, std::floor); }
void run_cos(const Call& call) { map_real(call, std::cos); }
void run_sin(const Call& call) { map_real(call, std::sin); }
void run_exp(const Call& call) { map_real(call, std::exp); }
void run_log(const Call& call) { map_real(call, std::log); }
void run_erf(const Call& call) { map_real(call, std::erf); }
void run_tanh(const Call& call) { map_real(call, std::tanh); }

void run_sigmoid(const Call& call) {
  map_real(call, [](double x) { return 1 / (1 + std::exp(-x)); });
}

void run_reciprocal(const Call& call) {
  map_real(call, [](double x) { return 1 / x; });
}

void run_rsqrt(const Call& call) {
  map_real(call, [](double x) { return 1 / std::sqrt(x); });
}

void run_abs(const Call& call) {
  if (call.output().is_float()) return map_real(call, std::fabs);
  map<int64_t>(call, [&](int64_t x) { return x < 0 ? call.subtract(0, x, bits(call)) : x; });
}

void run_bitwise_not(const Call& call) {
  map<int64_t>(call, [](int64_t x) { return ~x; });
}

void run_logical_not(const Call& call) {
  map<int64_t>(call, [](int64_t x) { return x == 0; });
}

void run_clz(const Call& call) {
  const int width = bits(call);
  map<int64_t>(call, [&](int64_t x) { return width - std::bit_width(zero_extend(x, width)); });
}

void check_negate(Check& check) {
  check_zero_point(check, 1);
  check_zero_point(check, 2);
  check_unary(check);
}

void run_negate(const Call& call) {
  const int64_t input_zp = zero_point(call, 1), output_zp = zero_point(call, 2);
  const DType dtype = call.output().dtype();
  if (is_float(dtype)) return map_real(call, [](double x) { return -x; });
  map<int64_t>(call, [&](int64_t x) {
    return std::clamp(call.subtract(input_zp, x, std::max(bits(call), 32)) + output_zp,
                      graph::lowest_integer(dtype), graph::highest_integer(dtype));
  });
}

void check_clamp(Check& check) {
  check_nan_mode(check);
  const double lowest = check.attributes().real("min_val");
  const double highest = check.attributes().real("max_val");
  check.error_if(!(lowest <= highest),
                 "min_val and max_val must be numbers in that order, but are {} and {}", lowest,
                 highest);
  check_unary(check);
}

void run_clamp(const Call& call) {
  const Extremum maximum(Extremum::kMaximum, call), minimum(Extremum::kMinimum, call);
  with_number_type(call.output(), [&]<class Number>(Number) {
    const auto lowest = static_cast<Number>(call.attributes().real("min_val"));
    const auto highest = static_cast<Number>(call.attributes().real("max_val"));
    map<Number>(call, [&](Number x) { return minimum(maximum(x, lowest), highest); });
  });
}

void check_table(Check& check) {
  check.expect_rank(1, 1);
  check_unary(check);
}

void run_table(const Call& call) {
  const Operand& table = call.input(1);
  const int64_t entries = table.dtype() == DType::kInt8 ? 256 : 513;
  call.require(table.size() == entries, "the table must have {} entries, but has {}", entries,
               table.size());
  if (entries == 256) return map<int64_t>(call, [&](int64_t x) { return table.integer(x + 128); });
  map<int64_t>(call, [&](int64_t x) {
    const int64_t index = (x + 32768) >> 7;
    const int64_t base = table.integer(index), slope = table.integer(index + 1) - base;
    call.require(slope == wrap(slope, 16) || !call.graph().tosa_rules,
                 "a table's slope must fit 16 bits, but is {} at entry {}", slope, index);
    return base * 128 + slope * (x & 127);
  });
}

}  // namespace

std::vector<Operator> unary_operators() {
  constexpr std::string_view kUnary = "input: T -> output: T";
  const std::vector<TypeRule> floats = {{"float"}};
  return {
      {"ABS", kUnary, {{"int32", "PRO-INT"}, {"int64|float"}}, check_unary, run_abs},
      {"BITWISE_NOT",
       kUnary,
       {{"int8|int16|int32", "PRO-INT"}, {"int64"}},
       check_unary,
       run_bitwise_not},
      {"CEIL", kUnary, floats, check_unary, run_ceil},
      {"CLAMP",
       kUnary,
       {{"int8", "PRO-INT"}, {"int16", "EXT-INT16"}, {"float"}},
       check_clamp,
       run_clamp},
      {"CLZ", kUnary, {{"int32", "PRO-INT"}, {"int64"}}, check_unary, run_clz},
      {"COS", kUnary, floats, check_unary, run_cos},
      {"ERF", kUnary, floats, check_unary, run_erf},
      {"EXP", kUnary, floats, check_unary, run_exp},
      {"FLOOR", kUnary, floats, check_unary, run_floor},
      {"LOG", kUnary, floats, check_unary, run_log},
      {"LOGICAL_NOT", kUnary, {{"bool"}}, check_unary, run_logical_not},
      {"NEGATE",
       "input1: T, const input1_zp: T, const output_zp: T -> output: T",
       {{"int8|int16|int32", "PRO-INT"}, {"int64|float"}},
       check_negate,
       run_negate},
      {"RECIPROCAL", kUnary, floats, check_unary, run_reciprocal},
      {"RSQRT", kUnary, floats, check_unary, run_rsqrt},
      {"SIGMOID", kUnary, floats, check_unary, run_sigmoid},
      {"SIN", kUnary, floats, check_unary, run_sin},
      {"TABLE",
       "input1: In, const table: In -> output: Out",
       {{"int8 int8", "PRO-INT"}, {"int16 int32", "EXT-INT16"}},
       check_table,
       run_table},
      {"TANH", kUnary, floats, check_unary, run_tanh},
  };
}

}  // namespace assay::ops
