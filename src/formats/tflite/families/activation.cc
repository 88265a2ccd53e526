#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/fixed_math.h"
#include "formats/tflite/builtins.h"
#include "formats/tflite/scaling.h"
#include "formats/tflite/tables.h"

namespace assay::formats::tflite {
namespace {

bool is_real(const LayerLowering& layer) { return is_float(layer.input().dtype()); }

bool is_encoded_as(const Encoding& encoding, float scale, int64_t zero_point) {
  return encoding.scale() == scale && encoding.zero_point() == zero_point;
}

void clamp_between(const LayerLowering& layer, float lowest, float highest, bool rescales = true) {
  const Input input = layer.input();
  if (!input.is_quantized()) return layer.set_output(input.value.clamp(lowest, highest));
  const Encoding encoding = rescales ? layer.output() : Encoding(input.tensor());
  Expr value = input.value;
  if (!is_encoded_as(input, encoding.scale(), encoding.zero_point())) {
    value =
        rescale(input, to_multiplier(layer.precision()(double{input.scale()} / encoding.scale())),
                layer.rounding(), encoding);
  }
  layer.set_output(clamp(value, {encoding.quantize(lowest), encoding.quantize(highest)}));
}

void lower_relu(LayerLowering& layer) { clamp_between(layer, 0, INFINITY); }
void lower_relu_n1_to_1(LayerLowering& layer) { clamp_between(layer, -1, 1); }
void lower_relu_0_to_1(LayerLowering& layer) { clamp_between(layer, 0, 1); }

void lower_relu6(LayerLowering& layer) {
  const Input input = layer.input();
  const bool keeps_encoding = layer.oracle() == Oracle::kTflm;
  if (keeps_encoding && input.is_quantized() &&
      !is_encoded_as(layer.output(), input.scale(), input.zero_point())) {
    layer.follows_fault("ignores that the output is quantized unlike the input");
  }
  clamp_between(layer, 0, 6, !keeps_encoding);
}

void lower_leaky_relu(LayerLowering& layer) {
  const Input input = layer.input();
  const Expr& x = input.value;
  const float alpha = layer.real_option("alpha");
  if (is_real(layer)) return layer.set_output(select(greater(x, x.like(0)), x, x * alpha));
  const Encoding output = layer.output();
  // The int16 goldens of TFLite Micro's own tests need float32, though its package uses float64.
  const Precision f{layer.precision().is_float32 ||
                    (layer.oracle() == Oracle::kTflm && input.dtype() == DType::kInt16)};
  const auto multiplier_for = [&](float slope) {
    return to_multiplier(f(f(double{input.scale()} * slope) / output.scale()));
  };
  const Multiplier above = multiplier_for(1), below = multiplier_for(std::abs(alpha));
  const int64_t input_zero = input.zero_point(), output_zero = output.zero_point();
  const Rounding rounding = layer.rounding();
  const bool negates_first = layer.has(Quirk::kNegativeMultiplier);
  tabulate(layer, [&](int64_t value) {
    const int64_t steps = value - input_zero;
    if (steps >= 0) return output_zero + times(steps, above, rounding);
    if (negates_first) return output_zero + times(-steps, below, rounding);
    return output_zero + (alpha < 0 ? -1 : 1) * times(steps, below, rounding);
  });
}

void lower_prelu(LayerLowering& layer) {
  const Input input = layer.input(0), alpha = layer.input(1);
  if (is_real(layer)) {
    const Expr& x = input.value;
    return layer.set_output(select(greater(x.like(0), x), x * alpha.value, x));
  }
  const Encoding output = layer.output();
  const double scale = input.scale();
  const Multipliers multipliers =
      multipliers_of(layer, {scale / output.scale(), scale * alpha.scale() / output.scale()});
  const Expr x = centered(input);
  const Expr above = rescale(x, {multipliers[0]}, layer.rounding(), output);
  const Expr below = rescale(x * centered(alpha), {multipliers[1]}, layer.rounding(), output);
  layer.set_output(select(greater(x.like(0), x), below, above));
}

// x * gate(x) in 16 bits, where the gate rises from 0 to 1 as x goes from -3 to 3.
void tabulate_hard_swish(const LayerLowering& layer) {
  constexpr FixedMath kHalfWord(16);
  const double fine_scale = layer.input().scale() / 128;
  const Precision f = layer.precision();
  const Multiplier to_output = to_multiplier(f(fine_scale / layer.output().scale()));
  const Multiplier to_gate = to_multiplier(f(fine_scale / (3.0 / 32768)));
  if (std::min(to_output.exponent, to_gate.exponent) < -15)
    layer.follows_fault("shifts 16-bit values by more than 15 at these scales");
  // The mask that finds the remainder then has all bits set.
  const auto shift_right = [](int64_t value, int shift) -> int64_t {
    if (shift <= 15) return rounding_shift(value, shift);
    return value < 0 ? -1 : 1;
  };
  const int64_t input_zero = layer.input().zero_point(), output_zero = layer.output().zero_point();
  tabulate(layer, [&](int64_t value) {
    const int64_t x = (value - input_zero) * 128;
    int64_t gate = kHalfWord.saturating_shift_left(x, std::max(to_gate.exponent - 1, 0));
    gate = kHalfWord.multiply(gate, short_fraction(to_gate));
    gate = to_gate.exponent > 0 ? kHalfWord.saturating_shift_left(gate, 1)
                                : shift_right(gate, -to_gate.exponent);
    const int64_t product =
        ((gate + 32768) >> 1) * kHalfWord.multiply(x, short_fraction(to_output)) / 32768;
    return output_zero + shift_right(product, -to_output.exponent);
  });
}

void lower_hard_swish(LayerLowering& layer) {
  const Input input = layer.input();
  if (is_real(layer)) {
    const Expr& x = input.value;
    return layer.set_output(divide(x * (x + 3).clamp(0, 6), x.like(6)));
  }
  if (input.dtype() == DType::kInt8 && input.scale() / 128 < layer.output().scale())
    return tabulate_hard_swish(layer);
  layer.refused_by_both("int16, or an output scale below 1/128 of the input's");
  tabulate_in_float64(layer, [](double x) { return x * std::clamp(x + 3, 0.0, 6.0) / 6; });
}

// What LOGISTIC and TANH differ in.
struct Sigmoid {
  Op op;
  float (*real)(float);
  int64_t (FixedMath::*fixed)(int64_t, int) const;
  int64_t (*interpolated)(int64_t);
  /// The int8 output that TFLite Micro takes for granted.
  int fraction_bits;
  int64_t zero_point;
  /// An int16 scale of 2^-12 is taken as exactly that, and so is one of 2^this.
  int coarsest_exact_power;
};

void tabulate_sigmoid_int8(const LayerLowering& layer, const Sigmoid& sigmoid) {
  if (!is_encoded_as(layer.output(), std::ldexp(1.0F, -sigmoid.fraction_bits),
                     sigmoid.zero_point)) {
    layer.follows_fault("ignores the output's unusual quantization");
  }
  // The function's argument is a Q4.27 number.
  const Multiplier multiplier = to_multiplier(std::ldexp(double{layer.input().scale()}, 27));
  const double radius = std::floor(std::ldexp(15, 27 - multiplier.exponent));
  const int64_t input_zero = layer.input().zero_point();
  tabulate(layer, [&](int64_t value) -> int64_t {
    const int64_t x = value - input_zero;
    if (static_cast<double>(std::abs(x)) >= radius) return x > 0 ? 127 : -128;
    const int64_t result =
        (FixedMath(32).*sigmoid.fixed)(times(x, multiplier, layer.rounding()), 4);
    return rounding_shift(result, 31 - sigmoid.fraction_bits) + sigmoid.zero_point;
  });
}

void tabulate_sigmoid_int16(const LayerLowering& layer, const Sigmoid& sigmoid) {
  const std::optional<int> power = power_of_two(layer.input().scale());
  const bool is_exact = power && *power >= -12 && *power <= sigmoid.coarsest_exact_power;
  // To the interpolation's units, with a multiplier of 15 bits that is rounded down.
  double multiplier = (is_exact ? std::ldexp(1, *power) : layer.input().scale()) * 3 * 4096;
  int shift = 0;
  for (; multiplier <= 32767 / 2.0 && shift <= 30; ++shift) multiplier *= 2;
  const auto whole = static_cast<int64_t>(std::min(multiplier, 1e12));
  tabulate(layer, [&](int64_t x) {
    return sigmoid.interpolated((2 * x * whole + (int64_t{1} << shift)) >> (shift + 1));
  });
}

void lower_sigmoid(LayerLowering& layer, const Sigmoid& sigmoid) {
  if (is_real(layer)) return layer.set_output(layer.input().value.apply(sigmoid.op));
  if (layer.input().dtype() == DType::kInt16) return tabulate_sigmoid_int16(layer, sigmoid);
  if (layer.oracle() == Oracle::kTflm) return tabulate_sigmoid_int8(layer, sigmoid);
  tabulate_real(layer, [&](float x) { return sigmoid.real(x); });
}

void lower_logistic(LayerLowering& layer) {
  lower_sigmoid(layer, {Op::kSigmoid, [](float x) { return 1 / (1 + std::exp(-x)); },
                        &FixedMath::logistic, interpolated_logistic, 8, -128, -12});
}

void lower_tanh(LayerLowering& layer) {
  lower_sigmoid(layer, {Op::kTanh, [](float x) { return std::tanh(x); }, &FixedMath::tanh,
                        interpolated_tanh, 7, 0, -11});
}

void lower_elu(LayerLowering& layer) {
  const Expr x = layer.input().value;
  if (is_real(layer))
    return layer.set_output(select(greater(x.like(0), x), x.apply(Op::kExp) - 1, x));
  tabulate_real(layer, [tflm = layer.oracle() == Oracle::kTflm](float value) {
    if (value >= 0) return value;
    return tflm ? std::exp(value) - 1 : std::expm1(value);
  });
}

void lower_gelu(LayerLowering& layer) {
  constexpr float kSqrtHalf = std::numbers::sqrt2_v<float> / 2, kCubic = 0.044715F;
  constexpr auto kSlope = static_cast<float>(std::numbers::sqrt2 * std::numbers::inv_sqrtpi);
  const bool approximate = layer.option("approximate") != 0;
  if (is_real(layer)) {
    const Expr x = layer.input().value;
    const Expr gate = approximate ? ((x + x * kCubic * x * x) * kSlope).apply(Op::kTanh)
                                  : (x * kSqrtHalf).apply(Op::kErf);
    return layer.set_output(x * 0.5 * (gate + 1));
  }
  tabulate_real(layer, [&](float x) {
    return 0.5F * x *
           (approximate ? 1 + std::tanh(kSlope * (x + kCubic * x * x * x))
                        : std::erfc(x * -kSqrtHalf));
  });
}

}  // namespace

std::vector<Builtin> activation_builtins() {
  return {
      {"RELU", lower_relu},
      {"RELU6", lower_relu6},
      {"RELU_N1_TO_1", lower_relu_n1_to_1, kAllTypes},
      {"RELU_0_TO_1", lower_relu_0_to_1, kAllTypes},
      {"LEAKY_RELU", lower_leaky_relu},
      {"PRELU", lower_prelu},
      {"HARD_SWISH", lower_hard_swish},
      {"LOGISTIC", lower_logistic},
      {"TANH", lower_tanh},
      {"ELU", lower_elu},
      {"GELU", lower_gelu, kAllTypes},
  };
}

}  // namespace assay::formats::tflite
