#include "formats/tflite/scaling.h"

#include <algorithm>
#include <cmath>

#include "base/fixed_math.h"
#include "ops/bounding.h"
#include "ops/validate.h"

namespace assay::formats::tflite {
namespace {

// Only int8 may have a zero point in a RESCALE.
bool takes_zero_point(DType dtype, int64_t zero_point) {
  return dtype == DType::kInt8 || zero_point == 0;
}

// What a value of the layer that is being lowered can be, whatever the layer's inputs.
ops::Interval reach_of(const ops::Builder& builder, graph::ValueId id) {
  const graph::Graph& graph = builder.graph();
  const std::span<const graph::Node> nodes = builder.nodes();
  for (auto node = nodes.rbegin(); node != nodes.rend() && node->layer == builder.layer(); ++node) {
    if (node->outputs.empty() || node->outputs[0] != id) continue;
    const std::vector<ops::Operand> inputs = ops::constant_operands(graph, *node);
    const auto of = [&](size_t input) { return reach_of(builder, node->inputs[input]); };
    return ops::bound_node({graph, *node, inputs}, of).values;
  }
  return ops::range_of_constant(graph.values[id], ops::Interval::of(builder.dtype(id)));
}

// The oracles shift left within 32 bits before they multiply.
bool may_overflow_shifting(const Expr& value, int64_t zero_point, const Multipliers& multipliers) {
  int most = 0;
  for (const Multiplier& multiplier : multipliers) most = std::max(most, multiplier.exponent);
  if (most <= 0 || value.dtype() == DType::kInt48) return false;
  const ops::Interval reach = reach_of(value.builder(), value.id()) - zero_point;
  return most > 30 || !reach.lies_in(ops::Interval::of_bits(32 - most));
}

Expr rescale_around(const Expr& value, int64_t zero_point, const Multipliers& multipliers,
                    Rounding rounding, Target target) {
  if (!takes_zero_point(value.dtype(), zero_point)) {
    return rescale(value.cast(DType::kInt32) - static_cast<double>(zero_point), multipliers,
                   rounding, target);
  }
  if (!takes_zero_point(target.dtype, target.zero_point)) {
    const Expr scaled = rescale_around(value, zero_point, multipliers, rounding, DType::kInt32);
    return saturate(scaled + static_cast<double>(target.zero_point), target.dtype);
  }
  const bool is_wide = value.dtype() == DType::kInt48;
  ops::RescaleSpec spec{
      .scales = {}, .input_zp = zero_point, .output_zp = target.zero_point, .scale32 = !is_wide};
  for (const Multiplier& multiplier : multipliers) {
    spec.scales.push_back(to_scale(multiplier, value.dtype()));
    if (!is_wide && spec.scales.back().can_round_twice()) spec.rounding = rounding;
  }
  return value.rescale(target.dtype, spec);
}

// Takes the exponents above 0 out of `multipliers`. A RESCALE to int32 wraps, or reports that.
Expr shift_and_wrap(const Expr& value, Multipliers& multipliers) {
  graph::KnownFault& fault = value.builder().graph().faults.emplace_back();
  fault.layer = value.builder().layer();
  fault.message =
      "TFLite Micro and LiteRT wrap a value that passes 32 bits as it is scaled up, and Assay "
      "gives "
      "the same inaccurate result. To avoid it, give the output a larger scale";
  Multipliers shifts;
  shifts.reserve(multipliers.size());
  for (Multiplier& multiplier : multipliers) {
    const int shift = std::clamp(multiplier.exponent, 0, 28);
    shifts.push_back({kOne.fraction, kOne.exponent + shift});
    multiplier.exponent -= shift;
  }
  return rescale_around(value, 0, shifts, Rounding::kSingle, DType::kInt32);
}

}  // namespace

Multiplier to_multiplier(double ratio) {
  expect(std::isfinite(ratio), "its scales must have a finite ratio, but have {}", ratio);
  int exponent = 0;
  int64_t fraction = std::llround(std::ldexp(std::frexp(ratio, &exponent), 31));
  if (fraction > INT32_MAX) {
    fraction /= 2;
    ++exponent;
  }
  return exponent < -31 ? Multiplier{} : Multiplier{static_cast<int32_t>(fraction), exponent};
}

Multipliers multipliers_of(const LayerLowering& layer, const std::vector<double>& ratios) {
  Multipliers multipliers = layer.stated().multipliers;
  if (multipliers.empty()) {
    for (const double ratio : ratios) multipliers.push_back(to_multiplier(ratio));
  }
  expect(multipliers.size() == ratios.size(), "it needs {} multipliers, but has {}", ratios.size(),
         multipliers.size());
  return layer.derived().multipliers = multipliers;
}

int32_t short_fraction(Multiplier multiplier) {
  return static_cast<int32_t>(
      std::min<int64_t>(rounding_shift(multiplier.fraction, 16), INT16_MAX));
}

Scale to_scale(Multiplier multiplier, DType input) {
  expect(multiplier.fraction >= 0 && multiplier.exponent >= -31,
         "a multiplier must not be negative, nor its shift below -31, but they are {} and {}",
         multiplier.fraction, multiplier.exponent);
  const bool is_wide = input == DType::kInt48;
  // TOSA has no shift below 2, where TFLite overflows already, and takes any int32 only from 32 up.
  // Dead channels have the multiplier 0 and huge biases.
  const int shift =
      multiplier.fraction == 0 ? 32 : std::max((is_wide ? 15 : 31) - multiplier.exponent, 2);
  return {is_wide ? short_fraction(multiplier) : multiplier.fraction, shift};
}

int64_t times(int64_t value, Multiplier multiplier, Rounding rounding) {
  return saturating_scale(value, {multiplier.fraction, 31 - multiplier.exponent}, rounding);
}

std::optional<int> power_of_two(float scale) {
  const float exponent = std::log(scale) * (1 / std::log(2.0F));
  if (std::abs(exponent - std::round(exponent)) >= 1e-3F) return std::nullopt;
  return static_cast<int>(std::lround(exponent));
}

Expr rescale(const Expr& value, const Multipliers& multipliers, Rounding rounding, Target target) {
  if (rounding != Rounding::kDouble || !may_overflow_shifting(value, 0, multipliers))
    return rescale_around(value, 0, multipliers, rounding, target);
  Multipliers rest = multipliers;
  const Expr shifted = shift_and_wrap(value.cast(DType::kInt32), rest);
  return rescale_around(shifted, 0, rest, rounding, target);
}

Expr rescale(const Input& input, Multiplier multiplier, Rounding rounding, Target target) {
  if (rounding == Rounding::kDouble &&
      may_overflow_shifting(input.value, input.zero_point(), {multiplier}))
    return rescale(centered(input), {multiplier}, rounding, target);
  return rescale_around(input.value, input.zero_point(), {multiplier}, rounding, target);
}

Expr rescale_in_float64(const std::vector<Expr>& terms, const std::vector<double>& ratios,
                        Target target) {
  Shape shape;
  for (const Expr& term : terms) shape = ops::broadcast_shape(shape, term.shape());
  std::vector<Expr> whole = terms;
  for (Expr& term : whole) term = term.broadcast(shape);
  const Expr scales =
      ops::constant(terms[0].builder(), DType::kFloat64, ratios).reshape({std::ssize(terms), -1});
  return saturate(scales.apply(Op::kRealRescale, whole, DType::kInt32), target);
}

Expr centered(const Input& input, int left_shift) {
  if (input.dtype() == DType::kInt8) {
    return rescale(input, {kOne.fraction, kOne.exponent + left_shift}, Rounding::kSingle);
  }
  return (input.value.cast(DType::kInt32) - static_cast<double>(input.zero_point())) *
         std::ldexp(1, left_shift);
}

Expr shift_right_away(const Expr& value, int shift, Target target) {
  return rescale(value, {right_shift(shift)}, Rounding::kDouble, target);
}

ChannelQuantization channel_quantization(const Encoding& encoding, const Expr& value) {
  Shape shape(value.rank(), 1);
  std::vector<float> scales;
  if (encoding.is_per_channel()) {
    const int axis = value.axis(encoding.tensor().quantization.axis);
    shape[axis] = value.dim(axis);
    scales = encoding.scales(shape[axis]);
  } else {
    scales = {encoding.scale()};
  }
  std::vector<float> zero_points(scales.size());
  for (size_t i = 0; i < scales.size(); ++i)
    zero_points[i] = static_cast<float>(encoding.zero_point(i));
  return {ops::constant(value.builder(), DType::kFloat32, scales).reshape(shape),
          ops::constant(value.builder(), DType::kFloat32, zero_points).reshape(shape)};
}

Expr dequantize(const Input& input) {
  const Expr stored = input.value.cast(DType::kFloat32);
  if (is_float(input.dtype())) return stored;
  const ChannelQuantization channels = channel_quantization(input, stored);
  return (stored - channels.zero_points) * channels.scales;
}

std::pair<float, float> bounds_of(Activation activation) {
  switch (activation) {
    case Activation::kRelu:
      return {0, INFINITY};
    case Activation::kReluN1To1:
      return {-1, 1};
    case Activation::kRelu6:
      return {0, 6};
    default:
      return {-INFINITY, INFINITY};
  }
}

Expr clamp_to(Activation activation, const LayerLowering& layer, const Expr& value) {
  if (activation > Activation::kRelu6) layer.follows_fault("ignores a fused TANH or SIGN_BIT");
  if (activation == Activation::kNone || activation > Activation::kRelu6) return value;
  const auto [lowest, highest] = bounds_of(activation);
  const Encoding output = layer.output();
  if (!output.is_quantized()) return value.clamp(lowest, highest);
  layer.derived().output_range = {output.quantize(lowest), output.quantize(highest)};
  return clamp(value, *layer.derived().output_range);
}

bool activation_clamps(const LayerLowering& layer) {
  const Activation activation = layer.activation();
  if (activation == Activation::kNone || activation > Activation::kRelu6) return false;
  const Encoding output = layer.output();
  const auto [lowest, highest] = bounds_of(activation);
  return !output.is_quantized() || output.quantize(lowest) > output.range().lowest ||
         output.quantize(highest) < output.range().highest;
}

Expr activate(Activation activation, const LayerLowering& layer, const Expr& value) {
  if (activation == Activation::kTanh) return value.apply(Op::kTanh);
  if (activation == Activation::kSignBit) return greater(value.like(0), value).cast(value.dtype());
  return clamp_to(activation, layer, value);
}

Expr fuse_activation(const LayerLowering& layer, const Expr& value) {
  const std::optional<Range>& range = layer.stated().output_range;
  return range ? clamp(value, *range) : clamp_to(layer.activation(), layer, value);
}

}  // namespace assay::formats::tflite
