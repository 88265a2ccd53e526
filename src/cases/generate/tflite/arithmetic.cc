// Element-wise operators on several tensors.
#include <algorithm>
#include <cmath>

#include "cases/generate/tflite/draft.h"

namespace assay::cases::tflite {
namespace {

using enum DType;

int second(Draft& d, int x) { return partner(d, x, d.any_encoding("second input", d.type())); }

// TFLite Micro ignores the activation of an int32 sum.
Fields fused(Draft& d) {
  const bool has_none = !is_float(d.type()) && bits_of(d.type()) > 16;
  return {{"fused_activation_function", has_none ? 0 : d.activation()}};
}

int sum(Draft& d, int x) {
  const int y = second(d, x);
  Fields options = fused(d);
  options.set("pot_scale_int16", int64_t{0});
  return d.apply({x, y}, d.fitted(d.type(), 0.8 * (d.magnitude(x) + d.magnitude(y))), options);
}

// Keeps `largest` steps of `unit` within 32 bits once they are scaled to the output.
Encoding for_products(Draft& d, double magnitude, double unit, double largest) {
  Encoding output = d.fitted(d.type(), magnitude);
  for (float& scale : output.quantization.scales)
    scale = std::max(scale, static_cast<float>(unit * largest * 0x1p-29));
  return output;
}

int product(Draft& d, int x) {
  const int y = second(d, x);
  const double largest = d.magnitude(x) * d.magnitude(y);
  return d.apply({x, y}, for_products(d, 0.7 * largest, 1, largest), fused(d));
}

int squared_difference(Draft& d, int x) {
  const int y = second(d, x);
  const double size = d.magnitude(x) + d.magnitude(y);
  return d.apply({x, y}, for_products(d, 0.5 * size * size, size, size));
}

// A quantized quotient has a result only if it is some steps large.
int dividend(Draft& d) {
  const Shape shape = d.broadcasting_shapes(4)[0];
  const Encoding encoding = d.any_encoding("input", d.type());
  Domain domain = encoding.domain();
  if (encoding.is_quantized()) domain.gap = std::floor(half_range(d.type()) / 3);
  return d.input("input", encoding, shape, domain);
}

int divisor(Draft& d, int x) {
  const Encoding encoding = d.any_encoding("second input", d.type());
  Domain domain =
      encoding.is_quantized() || is_float(d.type()) ? encoding.domain() : Domain::within(50);
  domain.gap = encoding.is_quantized() ? std::floor(half_range(d.type()) / 3)
               : is_float(d.type())    ? 0.25
                                       : 1;
  return partner(d, x, encoding, domain);
}

int quotient(Draft& d, int x) {
  const int y = divisor(d, x);
  const double ratio = d.encoding(x).scale() / d.encoding(y).scale();
  const Encoding output =
      d.encoding(x).is_quantized()
          ? fixed(d.type(), d.scale_near("output", 3 * ratio / half_range(d.type())),
                  d.zero_point("output", d.type()))
          : Encoding{d.type()};
  return d.apply({x, y}, output, fused(d));
}

int floored(Draft& d, int x) { return d.apply({x, divisor(d, x)}, {d.type()}); }

int positive_base(Draft& d) {
  return d.input("input", {d.type()}, d.broadcasting_shapes(4)[0], Domain{0.25, 4});
}

int on_stored_values(Draft& d, int x) {
  const Encoding encoding = d.encoding(x);
  const int y = partner(d, x, encoding);
  expect_fit(d.encoding(y).scale() == encoding.scale() && d.encoding(y).zero() == encoding.zero(),
             "its inputs must be quantized alike");
  return d.apply({x, y}, encoding);
}

// Few values, so that some are equal. Finer scales than 1/256 make neighbours compare as equal.
int comparand(Draft& d, const std::string& name, int x) {
  Encoding encoding{d.type()};
  if (d.type() == kInt8 || d.type() == kUint8 || d.type() == kInt16) {
    const double scale = d.scale_near(d.type() == kInt16 ? "input" : name, 0.06);
    encoding = fixed(d.type(), scale, d.zero_point(name, d.type()));
  }
  Domain domain = encoding.domain();
  if (d.type() != kBool && d.draws().flag("wide range|narrow range")) {
    domain.lowest = std::max(domain.lowest, domain.zero - 2);
    domain.highest = std::min(domain.highest, domain.zero + 2);
  }
  if (x != kAbsent) return partner(d, x, encoding, domain);
  return d.input(name, encoding, d.broadcasting_shapes(4)[0], domain);
}

int first_comparand(Draft& d) { return comparand(d, "input", kAbsent); }

int comparison(Draft& d, int x) { return d.apply({x, comparand(d, "second input", x)}, {kBool}); }

int negation(Draft& d, int x) { return d.apply({x}, {kBool}); }

int selection(Draft& d, int x) {
  const bool broadcasts = d.op == "SELECT_V2";
  const int y = broadcasts ? partner(d, x, d.encoding(x))
                           : d.input("second input", d.encoding(x), d.shape(x));
  const Shape shape = broadcasts ? d.broadcast_of(d.shape(x), "condition") : d.shape(x);
  return d.apply({d.input("condition", {kBool}, shape), x, y}, d.encoding(x));
}

}  // namespace

std::vector<Sampler> arithmetic_samplers() {
  constexpr std::string_view kNumbers = "int8 int16 int32 int64 uint8 float32";
  constexpr std::string_view kEquatable = "bool int8 int16 int32 int64 uint8 float32";
  return {
      {"ADD", kNumbers, first_operand, sum, kChains, 3},
      {"SUB", kNumbers, first_operand, sum, kChains},
      {"MUL", kNumbers, first_operand, product, kChains, 2},
      {"DIV", "int8 int32 uint8 float32", dividend, quotient},
      {"SQUARED_DIFFERENCE", "int8 int16 int32 float32", first_operand, squared_difference},
      {"MAXIMUM", kNumbers, first_operand, on_stored_values, kChains, 2},
      {"MINIMUM", kNumbers, first_operand, on_stored_values, kChains, 2},
      {"FLOOR_DIV", "int32 float32", first_operand, floored},
      {"FLOOR_MOD", "int32 int64 float32", first_operand, floored},
      {"POW", "float32", positive_base, on_stored_values},
      {"EQUAL", kEquatable, first_comparand, comparison},
      {"NOT_EQUAL", kEquatable, first_comparand, comparison},
      {"GREATER", kNumbers, first_comparand, comparison},
      {"GREATER_EQUAL", kNumbers, first_comparand, comparison},
      {"LESS", kNumbers, first_comparand, comparison},
      {"LESS_EQUAL", kNumbers, first_comparand, comparison},
      {"LOGICAL_AND", "bool", first_operand, on_stored_values},
      {"LOGICAL_OR", "bool", first_operand, on_stored_values},
      {"LOGICAL_NOT", "bool", any_tensor, negation},
      {"SELECT", "int8 int16 int32 float32", any_tensor, selection},
      {"SELECT_V2", "int8 int16 float32", first_operand, selection},
  };
}

}  // namespace assay::cases::tflite
