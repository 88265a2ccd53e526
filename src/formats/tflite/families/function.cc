// Mathematical functions of one tensor.
#include <cmath>

#include "base/fixed_math.h"
#include "formats/tflite/builtins.h"
#include "formats/tflite/scaling.h"
#include "formats/tflite/tables.h"

namespace assay::formats::tflite {
namespace {

// Lowers an input that is not quantized to the graph's operator of the same name.
void lower_namesake(LayerLowering& layer) {
  layer.set_output(layer.input().value.apply(layer.namesake()));
}

void lower_round(LayerLowering& layer) {
  layer.set_output(layer.input().value.apply(Op::kRoundTiesEven));
}

void lower_square(LayerLowering& layer) {
  const Expr x = layer.input().value;
  layer.set_output(x * x);
}

void lower_sign(LayerLowering& layer) {
  const Expr x = layer.input().value, zero = x.like(0);
  layer.set_output(select(greater(x, zero), x.like(1), select(greater(zero, x), x.like(-1), zero)));
}

void lower_neg(LayerLowering& layer) {
  const Input input = layer.input();
  if (is_float(input.dtype()) || bits_of(input.dtype()) > 16) return layer.set_output(-input.value);
  const Encoding output = layer.output();
  if (input.is_quantized() &&
      (input.scale() != output.scale() || input.zero_point() != -output.zero_point())) {
    layer.follows_fault("negates the stored values whatever their scales and zero points");
  }
  layer.set_output((-input.value.cast(DType::kInt32)).cast(input.dtype()));
}

void lower_abs(LayerLowering& layer) {
  const Input input = layer.input();
  if (is_float(input.dtype())) return lower_namesake(layer);
  if (!input.is_quantized())
    return layer.set_output(input.value.cast(DType::kInt32).apply(Op::kAbs).cast(input.dtype()));
  const Multiplier multiplier =
      to_multiplier(layer.precision()(double{input.scale()} / layer.output().scale()));
  layer.set_output(
      rescale(centered(input).apply(Op::kAbs), {multiplier}, layer.rounding(), layer.output()));
}

void lower_exp(LayerLowering& layer) {
  if (!layer.input().is_quantized()) return lower_namesake(layer);
  tabulate_real(layer, [](float x) { return std::exp(x); });
}

void lower_log(LayerLowering& layer) {
  if (!layer.input().is_quantized()) return lower_namesake(layer);
  const Encoding output = layer.output();
  const float lowest =
      static_cast<float>(output.range().lowest - output.zero_point()) * output.scale();
  tabulate_real(layer, [&](float x) { return x <= 0 ? lowest : std::log(x); });
}

// The oracles refuse negative inputs to the roots while they run. Here those count as 0.
void lower_sqrt(LayerLowering& layer) {
  const Input input = layer.input();
  if (!input.is_quantized()) return lower_namesake(layer);
  const float input_scale = input.scale(), output_scale = layer.output().scale();
  const int64_t input_zero = input.zero_point(), output_zero = layer.output().zero_point();
  tabulate(layer, [&](int64_t value) {
    const float x = input_scale * static_cast<float>(std::max<int64_t>(value - input_zero, 0));
    return static_cast<int64_t>(std::min(std::sqrt(x) / output_scale, 1e6F)) + output_zero;
  });
}

void lower_rsqrt(LayerLowering& layer) {
  const Input input = layer.input();
  if (!input.is_quantized()) return lower_namesake(layer);
  const float output_scale = layer.output().scale();
  if (input.dtype() == DType::kInt16 && layer.oracle() == Oracle::kLitert) {
    return tabulate_real(
        layer, [&](float x) { return x <= 0 ? INT16_MAX * output_scale : 1 / std::sqrt(x); });
  }
  constexpr int kFractionBits = 20;
  const Precision f = layer.precision();
  Multiplier multiplier = to_multiplier(1 / f(f(std::sqrt(double{input.scale()})) * output_scale));
  multiplier.exponent -= kFractionBits;
  const int64_t input_zero = input.zero_point(), output_zero = layer.output().zero_point();
  const Rounding rounding = layer.rounding();
  tabulate(layer, [&](int64_t value) -> int64_t {
    if (value <= input_zero) return INT16_MAX;
    Scale root = fixed_inverse_sqrt(static_cast<int32_t>(value - input_zero));
    root.shift -= kFractionBits;
    return times(apply_scale(1, root, rounding), multiplier, rounding) + output_zero;
  });
}

}  // namespace

std::vector<Builtin> function_builtins() {
  return {
      {"ABS", lower_abs, "int32"},
      {"NEG", lower_neg, "int8 int16 int32 int64"},
      {"SQUARE", lower_square, "int32"},
      {"SQRT", lower_sqrt, "int8 int16"},
      {"RSQRT", lower_rsqrt},
      {"EXP", lower_exp, "int8 int16"},
      {"LOG", lower_log, "int8 int16"},
      {"SIGN", lower_sign, kAllTypes},
      {"SIN", lower_namesake},
      {"COS", lower_namesake},
      {"FLOOR", lower_namesake},
      {"CEIL", lower_namesake},
      {"ROUND", lower_round},
  };
}

}  // namespace assay::formats::tflite
