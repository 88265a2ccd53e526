// Comparisons, Boolean operators and selection.
#include <algorithm>

#include "formats/tflite/builtins.h"
#include "formats/tflite/scaling.h"

namespace assay::formats::tflite {
namespace {

// Quantized values are compared as real numbers with 8 fraction bits.
Expr comparable(const Layer& layer, const Input& input) {
  if (input.is_quantized())
    return rescale(centered(input, 8), {to_multiplier(input.scale())}, layer.rounding());
  const bool is_narrow = !is_float(input.dtype()) && bits_of(input.dtype()) < 32;
  return is_narrow ? input.value.cast(DType::kInt32) : input.value;
}

template <Expr (*kCompare)(const Expr&, const Expr&)>
void lower_comparison(Layer& layer) {
  const Input a = layer.input(0), b = layer.input(1);
  expect_same_type(a, b);
  if (a.is_quantized() && b.is_quantized()) {
    if (std::max(a.scale(), b.scale()) >= 1)
      layer.refused_by(Oracle::kTflm, "a scale of 1 or more");
    if (std::min(a.scale(), b.scale()) < 1.0F / 256) {
      layer.follows_fault("takes neighbouring values as equal at scales below 1/256");
    }
  }
  const Expr left = comparable(layer, a);
  layer.set_output(kCompare(left, comparable(layer, b)));
}

Expr not_equal(const Expr& a, const Expr& b) { return equal(a, b).apply("LOGICAL_NOT"); }
Expr greater_equal(const Expr& a, const Expr& b) { return binary("GREATER_EQUAL", a, b); }
Expr less(const Expr& a, const Expr& b) { return greater(b, a); }
Expr less_equal(const Expr& a, const Expr& b) { return greater_equal(b, a); }

// These have the same names in TOSA.
void lower_connective(Layer& layer) {
  const Expr a = layer.input(0).value;
  layer.set_output(binary(layer.op().name, a, layer.input(1).value));
}

void lower_not(Layer& layer) { layer.set_output(layer.input().value.apply("LOGICAL_NOT")); }

void lower_select(Layer& layer) {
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
