#include <algorithm>
#include <bit>
#include <cmath>

#include "base/fixed_point.h"
#include "ops/bounds.h"
#include "ops/families.h"
#include "ops/families/elementwise.h"
#include "ops/families/numbers.h"

namespace assay::ops {
namespace {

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
  map<int64_t>(call, [&](int64_t x) { return x < 0 ? call.subtract(0, x, input_bits(call)) : x; });
}

void run_bitwise_not(const Call& call) {
  map<int64_t>(call, [](int64_t x) { return ~x; });
}

void run_logical_not(const Call& call) {
  map<int64_t>(call, [](int64_t x) { return x == 0; });
}

void run_clz(const Call& call) {
  const int width = input_bits(call);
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
    return std::clamp(call.subtract(input_zp, x, std::max(input_bits(call), 32)) + output_zp,
                      graph::lowest_integer(dtype), graph::highest_integer(dtype));
  });
}

void check_clamp(Check& check) {
  const double lowest = check.attributes().get(attr::kMinVal);
  const double highest = check.attributes().get(attr::kMaxVal);
  check.error_if(!(lowest <= highest),
                 "min_val and max_val must be numbers in that order, but are {} and {}", lowest,
                 highest);
  check_unary(check);
}

void run_clamp(const Call& call) {
  const Extremum maximum(Extremum::kMaximum, call), minimum(Extremum::kMinimum, call);
  with_number_type(call.output(), [&]<class Number>(Number) {
    const auto lowest = static_cast<Number>(call.attributes().get(attr::kMinVal));
    const auto highest = static_cast<Number>(call.attributes().get(attr::kMaxVal));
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

Interval range_of_abs(Bounding& node) {
  const Interval x = node.of(0);
  const Interval magnitudes{std::max<Wide>({x.lowest, -x.highest, 0}),
                            std::max(x.highest, -x.lowest)};
  return node.fit(magnitudes, input_bits(node));
}

Interval range_of_bitwise_not(Bounding& node) { return -node.of(0) - 1; }

Interval range_of_clamp(Bounding& node) {
  if (node.input(0).is_float()) return any_value(node);
  return node.of(0).clamped({static_cast<int64_t>(node.attributes().get(attr::kMinVal)),
                             static_cast<int64_t>(node.attributes().get(attr::kMaxVal))});
}

Interval range_of_clz(Bounding& node) {
  const int width = input_bits(node);
  const Interval x = as_unsigned(node.of(0), width);
  const auto zeros = [&](Wide value) {
    return width - std::bit_width(static_cast<uint64_t>(value));
  };
  return {zeros(x.highest), zeros(x.lowest)};
}

Interval range_of_negate(Bounding& node) {
  const Interval negated =
      node.fit(-node.of(0) + zero_point(node, 1), std::max(input_bits(node), 32));
  return (negated + zero_point(node, 2)).clamped(any_value(node));
}

Interval range_of_table(Bounding& node) {
  const Operand& table = node.input(1);
  const bool interpolates = table.dtype() != DType::kInt8;
  node.expect(table.size() == (interpolates ? 513 : 256));
  if (!node.is_proven()) return any_value(node);
  const Interval x = node.of(0);
  const auto first = static_cast<int64_t>(interpolates ? (x.lowest + 32768) >> 7 : x.lowest + 128);
  const auto last =
      static_cast<int64_t>(interpolates ? ((x.highest + 32768) >> 7) + 1 : x.highest + 128);
  Interval entries = Interval::point(table.integer(first));
  for (int64_t i = first + 1; i <= last; ++i) {
    const int64_t slope = table.integer(i) - table.integer(i - 1);
    node.expect(slope == wrap(slope, 16) || !node.graph().tosa_rules);
    entries = hull(entries, Interval::point(table.integer(i)));
  }
  return interpolates ? entries * 128 : entries;
}

}  // namespace

std::vector<Operator> unary_operators() {
  constexpr std::string_view kUnary = "input: T -> output: T";
  const std::vector<TypeRule> floats = {{"float"}};
  return {
      {Op::kAbs,
       kUnary,
       {{"int32", "PRO-INT"}, {"int64|float"}},
       check_unary,
       run_abs,
       {.traits = kNeverRounds, .range = range_of_abs}},
      {Op::kBitwiseNot,
       kUnary,
       {{"int8|int16|int32", "PRO-INT"}, {"int64"}},
       check_unary,
       run_bitwise_not,
       {.range = range_of_bitwise_not}},
      {Op::kCeil,
       kUnary,
       floats,
       check_unary,
       run_ceil,
       {.traits = kNeverRounds, .range = any_value}},
      {Op::kClamp,
       kUnary,
       {{"int8", "PRO-INT"}, {"int16", "EXT-INT16"}, {"float"}},
       check_clamp,
       run_clamp,
       {.attributes = {attr::kMinVal, attr::kMaxVal, attr::kNanMode},
        .traits = kNeverRounds,
        .range = range_of_clamp}},
      {Op::kClz,
       kUnary,
       {{"int32", "PRO-INT"}, {"int64"}},
       check_unary,
       run_clz,
       {.range = range_of_clz}},
      {Op::kCos,
       kUnary,
       floats,
       check_unary,
       run_cos,
       {.range = any_value, .error_bound = bound_cos}},
      {Op::kErf,
       kUnary,
       floats,
       check_unary,
       run_erf,
       {.traits = kTranscendental, .range = any_value}},
      {Op::kExp,
       kUnary,
       floats,
       check_unary,
       run_exp,
       {.traits = kTranscendental, .range = any_value, .error_bound = bound_exp}},
      {Op::kFloor,
       kUnary,
       floats,
       check_unary,
       run_floor,
       {.traits = kNeverRounds, .range = any_value}},
      {Op::kLog,
       kUnary,
       floats,
       check_unary,
       run_log,
       {.traits = kTranscendental, .range = any_value, .error_bound = bound_log}},
      {Op::kLogicalNot, kUnary, {{"bool"}}, check_unary, run_logical_not, {.range = any_value}},
      {Op::kNegate,
       "input1: T, const input1_zp: T, const output_zp: T -> output: T",
       {{"int8|int16|int32", "PRO-INT"}, {"int64|float"}},
       check_negate,
       run_negate,
       {.traits = kNeverRounds, .range = range_of_negate}},
      {Op::kReciprocal, kUnary, floats, check_unary, run_reciprocal, {.range = any_value}},
      {Op::kRsqrt, kUnary, floats, check_unary, run_rsqrt, {.range = any_value}},
      {Op::kSigmoid,
       kUnary,
       floats,
       check_unary,
       run_sigmoid,
       {.traits = kTranscendental, .range = any_value, .error_bound = bound_sigmoid}},
      {Op::kSin,
       kUnary,
       floats,
       check_unary,
       run_sin,
       {.range = any_value, .error_bound = bound_sin}},
      {Op::kTable,
       "input1: In, const table: In -> output: Out",
       {{"int8 int8", "PRO-INT"}, {"int16 int32", "EXT-INT16"}},
       check_table,
       run_table,
       {.traits = kPerImage, .range = range_of_table}},
      {Op::kTanh,
       kUnary,
       floats,
       check_unary,
       run_tanh,
       {.traits = kTranscendental, .range = any_value, .error_bound = bound_tanh}},
  };
}

}  // namespace assay::ops
