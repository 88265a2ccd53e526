// Activations, functions of one tensor, and conversions.
#include <algorithm>
#include <cmath>

#include "cases/generate/tflite/draft.h"
#include "graph/elements.h"

namespace assay::cases::tflite {
namespace {

using enum DType;

int same_encoding(Draft& d, int x) { return d.apply({x}, d.encoding(x)); }

int same_magnitude(Draft& d, int x) { return d.apply({x}, d.fitted(d.type(), d.magnitude(x))); }

// Both oracles shift a multiplier above 1 to the left, without a look at overflow.
Encoding not_much_finer(Draft& d, int x, double magnitude, double most_steps) {
  Encoding output = d.fitted(d.type(), magnitude);
  for (float& scale : output.quantization.scales)
    scale = std::max(scale, static_cast<float>(d.encoding(x).scale() / most_steps));
  return output;
}

int rectifier(Draft& d, int x) { return d.apply({x}, not_much_finer(d, x, d.magnitude(x), 64)); }

int leaky_relu(Draft& d, int x) {
  const double alpha = static_cast<double>(d.draws().between("alpha in hundredths", 1, 150)) / 100;
  return d.apply({x}, not_much_finer(d, x, d.magnitude(x), 64), {{"alpha", alpha}});
}

int prelu(Draft& d, int x) {
  Shape shape = d.broadcast_of(d.shape(x), "alpha");
  const DType dtype = d.type(1);
  const Encoding slopes = is_float(dtype)
                              ? Encoding{dtype}
                              : fixed(dtype, d.scale_near("alpha", 0.9 / half_range(dtype)),
                                      d.zero_point("alpha", dtype));
  const int alpha = d.constant("alpha", slopes, shape);
  return d.apply({x, alpha}, not_much_finer(d, x, d.magnitude(x), 64));
}

// The scale of its output is fixed by TFLite's specification.
int sigmoid(Draft& d, int x) {
  const bool is_signed = d.op == "TANH";
  if (d.type() == kInt16) return d.apply({x}, fixed(kInt16, 0x1p-15));
  const int64_t middle = d.type() == kUint8 ? 128 : 0;
  return d.apply({x},
                 fixed(d.type(), is_signed ? 0x1p-7 : 0x1p-8, is_signed ? middle : middle - 128));
}

int gelu(Draft& d, int x) {
  return d.apply({x}, d.fitted(d.type(), d.magnitude(x)),
                 {{"approximate", int64_t{d.draws().flag("exact|approximate")}}});
}

int positive_tensor(Draft& d) {
  const Shape shape = d.any_shape(1, 4);
  Encoding encoding = d.any_encoding("input", d.type());
  if (is_float(d.type())) return d.input("input", encoding, shape, Domain{0x1p-6, 16});
  int64_t& zero = encoding.quantization.zero_points[0];
  zero = std::min<int64_t>(zero, 64);
  return d.input(
      "input", encoding, shape,
      Domain{static_cast<double>(zero + 1), encoding.domain().highest, static_cast<double>(zero)});
}

int root(Draft& d, int x) {
  const double size = std::sqrt(d.magnitude(x));
  return d.apply({x}, d.fitted(d.type(), d.op == "RSQRT" ? 4 / size : size));
}

int bounded(Draft& d, int x) { return d.apply({x}, d.fitted(d.type(), 8)); }

// Its types are those of the input and the output.
int quantize(Draft& d, int x) {
  if (d.type(1) == kInt32)
    return d.apply({x}, fixed(kInt32, d.scale_near("output", d.encoding(x).scale() / 8)));
  Encoding output = d.fitted(d.type(1), d.magnitude(x));
  float& scale = output.quantization.scales[0];
  if (!is_float(d.type()))
    scale = std::max(scale, static_cast<float>(d.encoding(x).scale() / 1024));
  return d.apply({x}, output);
}

int to_last_type(Draft& d, int x) { return d.apply({x}, {d.type(1)}); }

// C leaves a float that does not fit an integer undefined.
int castable(Draft& d) {
  const Shape shape = d.any_shape(1, 4);
  Domain domain = Encoding{d.type()}.domain();
  if (is_float(d.type())) domain = {graph::is_unsigned(d.type(1)) ? 0.0 : -100.0, 100};
  if (graph::is_unsigned(d.type())) domain.lowest = 0;
  return d.input("input", {d.type()}, shape, domain);
}

}  // namespace

std::vector<Sampler> activation_samplers() {
  constexpr std::string_view kAll = "int8 int16 uint8 float32", kSigned = "int8 int16 float32";
  return {
      {"RELU", kAll, any_tensor, rectifier, kChains},
      {"RELU6", kAll, any_tensor, same_encoding, kChains},
      {"RELU_N1_TO_1", "int8 uint8 float32", any_tensor, rectifier, kChains},
      {"RELU_0_TO_1", "int8 uint8 float32", any_tensor, rectifier, kChains},
      {"LEAKY_RELU", kAll, any_tensor, leaky_relu, kChains},
      {"PRELU", "int8 int16:int8 uint8 float32", any_tensor, prelu, kChains},
      {"HARD_SWISH", "int8 uint8 float32", any_tensor, rectifier, kChains},
      {"LOGISTIC", kAll, any_tensor, sigmoid, kChains},
      {"TANH", kAll, any_tensor, sigmoid, kChains},
      {"ELU", "int8 float32", any_tensor, same_magnitude, kChains},
      {"GELU", "int8 uint8 float32", any_tensor, gelu, kChains},
      {"ABS", "int8 int16 int32 float32", any_tensor, rectifier, kChains},
      {"NEG", "int32 int64 float32", any_tensor, same_encoding, kChains},
      {"SQUARE", "float32", any_tensor, same_encoding},
      {"SQRT", kSigned, positive_tensor, root},
      {"RSQRT", kSigned, positive_tensor, root},
      {"EXP", kSigned, any_tensor, bounded},
      {"LOG", kSigned, positive_tensor, bounded},
      {"SIN", "float32", any_tensor, same_encoding, kChains},
      {"COS", "float32", any_tensor, same_encoding, kChains},
      {"FLOOR", "float32", any_tensor, same_encoding},
      {"CEIL", "float32", any_tensor, same_encoding},
      {"ROUND", "float32", any_tensor, same_encoding},
      {"QUANTIZE",
       "int8 int16 uint8 float32:int8 float32:int16 float32:uint8 int8:int16 int8:uint8 int8:int32 "
       "int16:int8 int16:int32 uint8:int8",
       any_tensor, quantize, kChains},
      {"DEQUANTIZE", "int8:float32 int16:float32 uint8:float32 float16:float32", any_tensor,
       to_last_type},
      {"CAST",
       "bool:int8 bool:int16 bool:int32 bool:uint32 bool:float32 int8:int16 int8:int32 int8:uint32 "
       "int8:float32 int16:int8 int16:int32 int16:uint32 int16:float32 int32:int8 int32:int16 "
       "int32:uint32 int32:float32 uint32:int8 uint32:int16 uint32:int32 uint32:float32 "
       "float32:int8 float32:int16 float32:int32 float32:uint32 int32:int64 int64:int32",
       castable, to_last_type},
  };
}

}  // namespace assay::cases::tflite
