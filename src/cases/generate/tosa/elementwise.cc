// Element-wise operators, CAST and RESCALE.
#include <algorithm>
#include <bit>
#include <cmath>

#include "base/parse.h"
#include "cases/generate/tosa/draft.h"
#include "graph/elements.h"
#include "ops/operator.h"

namespace assay::cases::tosa {
namespace {

using enum DType;

int64_t product_shift(Draft& d) {
  return d.type() == kInt32 && d.op == "MUL" && !d.is_graph ? d.draws().seldom("shift", 0, 63, 2)
                                                            : 0;
}

// The values of an operand for which no REQUIRE fails.
Domain domain_of(Draft& d, int operand) {
  const DType dtype = d.type();
  Domain domain = Domain::of(dtype);
  if (is_float(dtype)) {
    if (lists("LOG RSQRT", d.op) || (d.op == "POW" && operand == 0)) return {0.125, 8};
    if (d.op == "RECIPROCAL") domain.gap = 0.125;
    domain.has_specials =
        !d.is_graph &&
        lists("ABS NEGATE CLAMP MAXIMUM MINIMUM EQUAL GREATER GREATER_EQUAL SELECT", d.op);
  } else if (d.op.ends_with("SHIFT") && operand == 1) {
    return {0, static_cast<double>(bits_of(dtype) - 1)};
  } else if (d.op == "INTDIV" && operand == 1) {
    return {-1000, 1000, 0, 1};
  } else if (dtype == kInt32) {
    if (lists("ADD SUB", d.op)) return Domain::within(0x1p30 - 1);
    if (d.op == "MUL")
      return Domain::within(
          std::ldexp(1, static_cast<int>(std::min<int64_t>(15 + product_shift(d) / 2, 31))) - 1);
    if (lists("ABS NEGATE INTDIV", d.op)) domain.lowest += 1;
  }
  return domain;
}

int one_operand(Draft& d) { return d.input("input", d.type(), d.any_shape(0, 6), domain_of(d, 0)); }

int first_operand(Draft& d) {
  return d.input("input", d.type(), d.broadcasting_shapes(6)[0], domain_of(d, 0));
}

int partner(Draft& d, int x) {
  if (!d.is_graph)
    return d.input("second input", d.type(), d.broadcasting_shapes(6)[1], domain_of(d, 1));
  const int earlier = d.history[d.pattern_start];
  if (d.keeps_shape && broadcasts_to(d.shape(x), d.shape(earlier))) {
    if (d.dtype(earlier) == d.type()) return earlier;
    if (d.type() == kInt32 && !is_float(d.dtype(earlier)))
      return d.builder().rescale(earlier, kInt32,
                                 {.scales = {{1 << 30, 16 + bits_of(d.dtype(earlier))}}});
  }
  const Domain domain = d.type() == kInt32 ? Domain::within(0x1p13) : domain_of(d, 1);
  return d.constant("operand", d.type(), d.broadcast_of(d.shape(x), "operand"), domain);
}

int unary(Draft& d, int x) { return d.apply({x}, d.type()); }

int binary(Draft& d, int x) { return d.apply({x, partner(d, x)}, d.type()); }

int comparison(Draft& d, int x) { return d.apply({x, partner(d, x)}, kBool); }

int multiply(Draft& d, int x) {
  return d.apply({x, partner(d, x), d.builder().integer(kInt8, product_shift(d))}, d.type(1));
}

int shift_right(Draft& d, int x) {
  return d.apply({x, partner(d, x)}, d.type(),
                 {{attr::kRound, int64_t{d.draws().flag("no round|round")}}});
}

int selection(Draft& d, int x) {
  const int y = partner(d, x);
  return d.apply({d.input("condition", kBool, d.broadcast_of(d.shape(x), "condition")), x, y},
                 d.type());
}

int negate(Draft& d, int x) {
  return d.apply({x, d.zero("input", d.type()), d.zero("output", d.type())}, d.type());
}

int clamp(Draft& d, int x) {
  const int64_t most = is_float(d.type()) ? 16 : graph::highest_integer(d.type());
  const int64_t lowest = d.draws().seldom("min_val above the least", 0, most + 1, 2) - most - 1;
  const int64_t highest = most - d.draws().seldom("max_val below the most", 0, most, 2);
  const auto bound = [&](int64_t value) -> graph::AttributeValue {
    if (is_float(d.type())) return static_cast<double>(value) / 4;
    return value;
  };
  return d.apply({x}, d.type(), {{attr::kMinVal, bound(lowest)}, {attr::kMaxVal, bound(highest)}});
}

// The slopes of an int16 table must fit its type.
int table(Draft& d, int x) {
  const bool is_wide = d.type() == kInt16;
  const int entries = d.constant("table", d.type(), {is_wide ? 513 : 256},
                                 is_wide ? Domain::within(16383) : Domain::of(kInt8));
  return d.apply({x, entries}, d.type(1));
}

// Integers saturate, but a float that overflows has no one result.
int castable(Draft& d) {
  Domain domain = Domain::of(d.type());
  const auto most = [](DType dtype) {
    return bits_of(dtype) == 8 ? 240 : dtype == kFloat16 ? 60'000 : 0x1p33;
  };
  if (is_float(d.type()))
    domain = Domain::within(std::min(
        most(d.type()), std::ldexp(1, static_cast<int>(d.draws().between("bits", 2, 33)))));
  if (is_float(d.type(1))) {
    domain.lowest = std::max(domain.lowest, -most(d.type(1)));
    domain.highest = std::min(domain.highest, most(d.type(1)));
  }
  return d.input("input", d.type(), d.any_shape(0, 6), domain);
}

int cast(Draft& d, int x) { return d.apply({x}, d.type(1)); }

int rescalable(Draft& d) {
  Domain domain = Domain::of(d.type());
  if (bits_of(d.type()) > 16)
    domain = Domain::within(
        std::ldexp(1, static_cast<int>(d.draws().between("bits", 1, bits_of(d.type()) - 1))) - 1);
  return d.input("input", d.type(), d.any_shape(0, 6), domain);
}

// The types are those of the input, the multipliers and the output.
int rescale(Draft& d, int x) {
  const DType from = d.type(), to = d.type(2);
  const bool scale32 = d.type(1) == kInt32, is_narrow = std::max(bits_of(from), bits_of(to)) <= 16;
  const int sign = is_narrow && !d.is_graph
                       ? d.draws().choose("signed|input_unsigned|output_unsigned", {4, 1, 1})
                       : 0;
  const auto zero_point = [&](const std::string& name, DType dtype, bool is_unsigned) -> int64_t {
    if (dtype == kInt8) return d.zero_point(name, is_unsigned ? kUint8 : kInt8);
    return is_unsigned && d.draws().flag("zero point 0|zero point 32768") ? 32768 : 0;
  };
  const int64_t input_zp = zero_point("input", from, sign == 1),
                output_zp = zero_point("output", to, sign == 2);
  const double largest =
      std::max(sign == 1 ? std::ldexp(1, bits_of(from)) : d.spread(x, input_zp).largest, 1.0);
  const double room = to != kInt32 ? std::ldexp(1, bits_of(to) - 1) : d.is_graph ? 0x1p13 : 0x1p28;
  const double ratio = std::ldexp(
      room / largest, d.is_graph ? 0 : static_cast<int>(d.draws().seldom("gain in bits", -3, 2)));

  // With 32 bits, the shift must leave room for the input.
  const int bits = scale32 ? 31 : 15;
  const int least =
      scale32 ? std::max(static_cast<int>(std::bit_width(static_cast<uint64_t>(largest))) + 1, 2)
              : 2;
  const int end =
      d.is_graph ? 0
                 : d.draws().choose("a usual shift|the least shift|the greatest shift", {16, 3, 1});
  const bool is_even = !d.draws().has_uneven_scales();
  const bool per_channel = !d.shape(x).empty() && d.draws().flag("one scale|per_channel");
  Shape multipliers, shifts;
  Random random = d.draws().stream("scales");
  for (int64_t channel = 0; channel < (per_channel ? d.shape(x).back() : 1); ++channel) {
    const double scale =
        is_even ? std::ldexp(1, std::ilogb(ratio) - static_cast<int>(random.between(0, 1)))
                : ratio * random.real(0.4, 1.1);
    const int shift = end == 1   ? least
                      : end == 2 ? 62
                                 : std::clamp(bits - 1 - std::ilogb(scale), least, 62);
    shifts.push_back(shift);
    multipliers.push_back(
        static_cast<int64_t>(std::min(std::ldexp(scale, shift), std::ldexp(1, bits) - 1)));
  }
  d.charge_bytes(kInt64, {std::ssize(shifts)});
  const bool twice = scale32 && d.draws().flag("SINGLE_ROUND|DOUBLE_ROUND");
  ops::Builder builder = d.builder();
  return d.apply(
      {x, builder.integers(d.type(1), multipliers), builder.integers(kInt8, shifts),
       builder.integer(from, input_zp), builder.integer(to, output_zp)},
      to,
      {{attr::kScale32, scale32},
       {attr::kRoundingMode, twice ? RoundingMode::kDoubleRound : RoundingMode::kSingleRound},
       {attr::kPerChannel, per_channel},
       {attr::kInputUnsigned, sign == 1},
       {attr::kOutputUnsigned, sign == 2}});
}

}  // namespace

std::vector<Sampler> elementwise_samplers() {
  std::vector<Sampler> samplers = {
      {"MUL", "", first_operand, multiply, kChains},
      {"ARITHMETIC_RIGHT_SHIFT", "", first_operand, shift_right},
      {"SELECT", "", first_operand, selection},
      {"NEGATE", "", one_operand, negate, kChains},
      {"CLAMP", "", one_operand, clamp, kChains},
      {"TABLE", "", one_operand, table, kChains},
      {"CAST", "", castable, cast},
      {"RESCALE", "", rescalable, rescale, kChains, 6},
  };
  // Any other element-wise row of the operator table needs no sampler of its own.
  for (const ops::Family& family : ops::operator_table()) {
    for (const ops::Operator& row : family.operators) {
      const std::string_view name = name_of(row.id);
      if ((row.traits & ops::kElementwise) == 0 ||
          std::ranges::count(samplers, name, &Sampler::op) > 0)
        continue;
      const bool chains = lists("ABS ADD SUB MAXIMUM MINIMUM SIGMOID TANH ERF", name);
      if (row.signature.starts_with("input: T -> output: T"))
        samplers.push_back({name, "", one_operand, unary, chains});
      if (row.signature.starts_with("input1: T, input2: T ->"))
        samplers.push_back({name, "", first_operand,
                            row.signature.ends_with("bool") ? comparison : binary, chains});
    }
  }
  return samplers;
}

}  // namespace assay::cases::tosa
