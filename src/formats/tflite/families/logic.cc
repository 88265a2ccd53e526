// Comparisons, Boolean operators and selection.
#include <algorithm>
#include <cmath>

#include "formats/tflite/builtins.h"
#include "formats/tflite/scaling.h"

namespace assay::formats::tflite {
namespace {

// Numbers that compare as the layer's inputs do.
std::pair<Expr, Expr> comparable(const LayerLowering& layer, const Input& a, const Input& b) {
  const auto stored = [](const Input& input) {
    const bool is_narrow = !is_float(input.dtype()) && bits_of(input.dtype()) < 32;
    return is_narrow ? input.value.cast(DType::kInt32) : input.value;
  };
  if (!a.is_quantized() || !b.is_quantized()) return {stored(a), stored(b)};
  if (a.dtype() == DType::kInt16 && layer.op().name != "EQUAL" && layer.op().name != "NOT_EQUAL") {
    if (a.scale() != b.scale()) layer.follows_fault("orders int16 whatever its scales");
    return {stored(a), stored(b)};
  }
  const float finer = std::min(a.scale(), b.scale());
  if (std::max(a.scale(), b.scale()) >= 1) {
    layer.refused_by_both("a scale of 1 or more");
    // At this magnification no difference rounds to 0.
    const double zoom = std::ldexp(1, 24 - std::ilogb(finer));
    const Expr difference = rescale_in_float64(
        {centered(a), centered(b)}, {a.scale() * zoom, -b.scale() * zoom}, DType::kInt32);
    return {difference, difference.like(0)};
  }
  if (finer < 1.0F / 256)
    layer.follows_fault("takes neighbouring values as equal at scales below 1/256");
  const auto with_8_fraction_bits = [&](const Input& input) {
    return rescale(centered(input, 8), {to_multiplier(input.scale())}, layer.rounding());
  };
  return {with_8_fraction_bits(a), with_8_fraction_bits(b)};
}

template <Expr (*kCompare)(const Expr&, const Expr&)>
void lower_comparison(LayerLowering& layer) {
  const Input a = layer.input(0), b = layer.input(1);
  expect_same_type(a, b);
  const auto [left, right] = comparable(layer, a, b);
  layer.set_output(kCompare(left, right));
}

Expr not_equal(const Expr& a, const Expr& b) { return equal(a, b).apply(Op::kLogicalNot); }
Expr greater_equal(const Expr& a, const Expr& b) { return binary(Op::kGreaterEqual, a, b); }
Expr less(const Expr& a, const Expr& b) { return greater(b, a); }
Expr less_equal(const Expr& a, const Expr& b) { return greater_equal(b, a); }

// These have the same names in TOSA.
void lower_connective(LayerLowering& layer) {
  const Expr a = layer.input(0).value;
  layer.set_output(binary(layer.namesake(), a, layer.input(1).value));
}

void lower_not(LayerLowering& layer) {
  layer.set_output(layer.input().value.apply(Op::kLogicalNot));
}

void lower_select(LayerLowering& layer) {
  Expr condition = layer.input(0).value;
  const Expr a = layer.input(1).value, b = layer.input(2).value;
  // In the first version a list of conditions chooses along the first axis.
  if (layer.op().name == "SELECT" && condition.rank() == 1 && a.rank() > 1) {
    Shape shape(a.rank(), 1);
    shape[0] = condition.size();
    condition = condition.reshape(shape);
  }
  layer.set_output(select(condition, a, b));
}

}  // namespace

std::vector<Builtin> logic_builtins() {
  return {
      {"EQUAL", lower_comparison<ops::equal>, "int16"},
      {"NOT_EQUAL", lower_comparison<not_equal>, "int16"},
      {"GREATER", lower_comparison<ops::greater>, "int16"},
      {"GREATER_EQUAL", lower_comparison<greater_equal>, "int16"},
      {"LESS", lower_comparison<less>, "int16"},
      {"LESS_EQUAL", lower_comparison<less_equal>, "int16"},
      {"LOGICAL_AND", lower_connective},
      {"LOGICAL_OR", lower_connective},
      {"LOGICAL_NOT", lower_not},
      {"SELECT", lower_select, kAllTypes},
      {"SELECT_V2", lower_select},
  };
}

}  // namespace assay::formats::tflite
