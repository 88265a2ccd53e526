// Element-wise arithmetic on several tensors.
#include <algorithm>
#include <cmath>

#include "formats/tflite/builtins.h"
#include "formats/tflite/scaling.h"
#include "formats/tflite/scope.h"
#include "graph/elements.h"

namespace assay::formats::tflite {
namespace {

struct Operands {
  Input a;
  Input b;
  Encoding output;
};

Operands operands_of(const LayerLowering& layer) {
  Operands operands{layer.input(0), layer.input(1), layer.output()};
  expect_same_type(operands.a, operands.b);
  return operands;
}

// Applies `function` to the stored values. TOSA computes on no integers below 32 bits.
template <class Function>
Expr on_stored_values(const Operands& operands, const Function& function) {
  const DType dtype = operands.a.dtype();
  const DType wide = is_float(dtype) || bits_of(dtype) >= 32 ? dtype : DType::kInt32;
  return function(operands.a.value.cast(wide), operands.b.value.cast(wide)).cast(dtype);
}

// (input - zero point) * 2^left_shift * multiplier.
Expr scaled_term(const LayerLowering& layer, const Input& input, int left_shift,
                 Multiplier multiplier) {
  // From 1/2 up TFLite rounds only once, so one RESCALE does both steps.
  if (input.dtype() == DType::kInt8 && multiplier.exponent == 0) {
    return rescale(input, {multiplier.fraction, left_shift}, layer.rounding());
  }
  return rescale(centered(input, left_shift), {multiplier}, layer.rounding());
}

// Both inputs are brought to the scale `unit`, with room for their sum.
struct CommonScale {
  double unit;
  std::vector<double> ratios;
};

CommonScale common_scale(const Operands& operands, int left_shift) {
  const double twice_largest = 2.0 * std::max(operands.a.scale(), operands.b.scale());
  return {std::ldexp(twice_largest, -left_shift),
          {operands.a.scale() / twice_largest, operands.b.scale() / twice_largest}};
}

// LiteRT's other int16 sum, for scales that are powers of two: it only shifts the finer input.
std::optional<Expr> sum_by_shifts(LayerLowering& layer, const Operands& operands, Op op) {
  const auto a = power_of_two(operands.a.scale()), b = power_of_two(operands.b.scale());
  const auto output = power_of_two(operands.output.scale());
  const bool applies = operands.a.dtype() == DType::kInt16 &&
                       layer.option("pot_scale_int16") != 0 && a && b && output;
  if (!applies || layer.oracle() != Oracle::kLitert) return std::nullopt;
  if (std::max(*a, *b) != *output) {
    layer.refused_by(Oracle::kLitert,
                     "pot_scale_int16 unless the coarser input has the output's scale");
    return std::nullopt;
  }
  return saturate(binary(op, shift_right_away(operands.a.value, *output - *a),
                         shift_right_away(operands.b.value, *output - *b)),
                  DType::kInt16);
}

Expr sum_in_float64(const Operands& operands, double sign) {
  const double scale = operands.output.scale();
  return rescale_in_float64({centered(operands.a), centered(operands.b)},
                            {operands.a.scale() / scale, sign * operands.b.scale() / scale},
                            operands.output);
}

Expr quantized_sum(LayerLowering& layer, const Operands& operands, Op op) {
  if (const std::optional<Expr> shifted = sum_by_shifts(layer, operands, op)) return *shifted;
  const int left_shift =
      layer.stated().left_shift.value_or(operands.a.dtype() == DType::kInt16 ? 15 : 20);
  expect(left_shift >= 0 && left_shift <= 23, "the left shift must be 0 to 23, but is {}",
         left_shift);
  layer.derived().left_shift = left_shift;
  CommonScale common = common_scale(operands, left_shift);
  common.ratios.push_back(common.unit / operands.output.scale());
  std::ranges::transform(common.ratios, common.ratios.begin(), layer.precision());
  const Multipliers multipliers = multipliers_of(layer, common.ratios);
  if (layer.stated().multipliers.empty() && multipliers[2].exponent > 0) {
    layer.refused_by_both("an output scale this far below the inputs'");
    return sum_in_float64(operands, op == Op::kAdd ? 1 : -1);
  }
  const Expr a = scaled_term(layer, operands.a, left_shift, multipliers[0]);
  const Expr b = scaled_term(layer, operands.b, left_shift, multipliers[1]);
  return rescale(binary(op, a, b), {multipliers[2]}, layer.rounding(), operands.output);
}

// ADD and SUB have the same names in TOSA.
void lower_sum(LayerLowering& layer) {
  const Operands operands = operands_of(layer);
  const Op op = layer.namesake();
  if (operands.output.is_quantized()) return finish(layer, quantized_sum(layer, operands, op));
  const Expr sum =
      on_stored_values(operands, [&](const Expr& a, const Expr& b) { return binary(op, a, b); });
  const bool skips_activation =
      op == Op::kAdd && sum.dtype() == DType::kInt32 && layer.oracle() == Oracle::kTflm;
  if (!skips_activation) return finish(layer, sum);
  if (layer.activation() != Activation::kNone)
    layer.follows_fault("ignores the activation of int32");
  layer.set_output(sum);
}

void lower_mul(LayerLowering& layer) {
  const Operands operands = operands_of(layer);
  const auto& [a, b, output] = operands;
  if (!output.is_quantized()) {
    return finish(layer,
                  on_stored_values(operands, [](const Expr& x, const Expr& y) { return x * y; }));
  }
  const Multipliers multiplier =
      multipliers_of(layer, {double{a.scale()} * b.scale() / output.scale()});
  const Expr left = centered(a);
  finish(layer, rescale(left * centered(b), multiplier, layer.rounding(), output));
}

void lower_div(LayerLowering& layer) {
  const Operands operands = operands_of(layer);
  const auto& [a, b, output] = operands;
  if (!output.is_quantized()) return finish(layer, on_stored_values(operands, ops::divide));
  layer.values_refused_by_both("a quotient below about one output step, or a divisor of 0");
  const Precision f = layer.precision();
  const double ratio = f(a.scale() / f(double{b.scale()} * output.scale()));
  const Multiplier multiplier = to_multiplier(ratio);
  const Expr dividend = centered(a);
  const Expr quotient = binary(Op::kQuantizedDivide, dividend, centered(b),
                               {{attr::kMultiplier, int64_t{multiplier.fraction}},
                                {attr::kShift, int64_t{31 - multiplier.exponent}},
                                {attr::kDoubleRound, layer.rounding() == Rounding::kDouble},
                                {attr::kRatio, ratio}});
  finish(layer, saturate(quotient, output));
}

void lower_squared_difference(LayerLowering& layer) {
  const Operands operands = operands_of(layer);
  const auto square_of_difference = [](const Expr& a, const Expr& b) {
    const Expr difference = a - b;
    return difference * difference;
  };
  if (!operands.output.is_quantized())
    return layer.set_output(on_stored_values(operands, square_of_difference));
  const int left_shift = operands.a.dtype() == DType::kInt16 ? 0 : 7;
  const auto [unit, ratios] = common_scale(operands, left_shift);
  const Multipliers multipliers =
      multipliers_of(layer, {ratios[0], ratios[1], unit * unit / operands.output.scale()});
  const Expr a = scaled_term(layer, operands.a, left_shift, multipliers[0]);
  const Expr b = scaled_term(layer, operands.b, left_shift, multipliers[1]);
  layer.set_output(
      rescale(square_of_difference(a, b), {multipliers[2]}, layer.rounding(), operands.output));
}

template <Expr (*kFunction)(const Expr&, const Expr&)>
void lower_on_stored_values(LayerLowering& layer) {
  layer.set_output(on_stored_values(operands_of(layer), kFunction));
}

// It has the sign of the divisor.
Expr floor_mod(const Expr& a, const Expr& b) {
  const Expr remainder = is_float(a.dtype()) ? binary(Op::kRemainder, a, b) : a - divide(a, b) * b;
  const Expr zero = a.like(0);
  const Expr has_other_sign =
      select(greater(zero, b), greater(remainder, zero), greater(zero, remainder));
  return select(has_other_sign, remainder + b, remainder);
}

Expr floor_div(const Expr& a, const Expr& b) {
  if (!is_float(a.dtype())) return divide(a - floor_mod(a, b), b);
  // TFLite divides in float64. A float32 quotient may have been rounded up to a whole number.
  const Expr quotient = divide(a, b), floor = quotient.apply(Op::kFloor);
  const Expr was_below = greater(floor_mod(a, b).apply(Op::kAbs) * 2, b.apply(Op::kAbs));
  return select(binary(Op::kLogicalAnd, equal(quotient, floor), was_below), floor - 1, floor);
}

Expr power(const Expr& base, const Expr& exponent) { return binary(Op::kIeeePow, base, exponent); }

Expr angle(const Expr& y, const Expr& x) { return binary(Op::kAtan2, y, x); }

void lower_xor(LayerLowering& layer) {
  Scope& scope = layer.scope();
  scope.set_bits(layer.output_index(0), binary(Op::kBitwiseXor, scope.bits(layer.input_index(0)),
                                               scope.bits(layer.input_index(1))));
}

// The amount is clamped to the type's bits.
void lower_right_shift(LayerLowering& layer) {
  Scope& scope = layer.scope();
  const DType dtype = layer.input().file_dtype();
  const Expr value = scope.bits(layer.input_index(0)), amount = scope.bits(layer.input_index(1));
  const double most = bits_of(dtype) - 1;
  const Expr shifted =
      graph::is_unsigned(dtype)
          ? binary(Op::kLogicalRightShift, value,
                   select(greater(amount.cast(DType::kInt32).like(0), amount.cast(DType::kInt32)),
                          amount.like(most), amount.clamp(0, most)))
          : binary(Op::kArithmeticRightShift, value, amount.clamp(0, most));
  scope.set_bits(layer.output_index(0), shifted);
}

}  // namespace

std::vector<Builtin> arithmetic_builtins() {
  return {
      {"ADD", lower_sum, "int64"},
      {"SUB", lower_sum, "int64"},
      {"MUL", lower_mul, "int64"},
      {"DIV", lower_div, "int16"},
      {"SQUARED_DIFFERENCE", lower_squared_difference, "", "int16"},
      {"MAXIMUM", lower_on_stored_values<ops::maximum>},
      {"MINIMUM", lower_on_stored_values<ops::minimum>},
      {"FLOOR_DIV", lower_on_stored_values<floor_div>, "int8 int16 int32"},
      {"FLOOR_MOD", lower_on_stored_values<floor_mod>, "int8 int16 int32 int64"},
      {"POW", lower_on_stored_values<power>, kAllTypes},
      {"ATAN2", lower_on_stored_values<angle>, kAllTypes},
      {"BITWISE_XOR", lower_xor, kAllTypes},
      {"RIGHT_SHIFT", lower_right_shift, kAllTypes},
  };
}

}  // namespace assay::formats::tflite
