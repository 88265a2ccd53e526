// From one element type, or one quantization, to another.
#include <cmath>

#include "formats/tflite/builtins.h"
#include "formats/tflite/scaling.h"
#include "graph/elements.h"

namespace assay::formats::tflite {
namespace {

Expr quantize_floats(const Expr& real, const Encoding& output) {
  const ChannelQuantization channels = channel_quantization(output, real);
  const Expr steps = divide(real, channels.scales).apply(Op::kRoundTiesAway);
  // The sum is exact wherever it does not saturate.
  return (steps + channels.zero_points).cast(output.dtype());
}

void lower_quantize(LayerLowering& layer) {
  const Input input = layer.input();
  const Encoding output = layer.output();
  const DType from = input.file_dtype(), to = output.file_dtype();
  if (to == DType::kUint8 && from != DType::kInt8) layer.refused_by(Oracle::kTflm, "uint8");
  if (to == DType::kInt32 && from == DType::kInt8)
    layer.refused_by(Oracle::kLitert, "int8 to int32");
  if (is_float(from)) return layer.set_output(quantize_floats(input.value, output));
  layer.set_output(rescale(input, to_multiplier(double{input.scale()} / output.scale()),
                           layer.rounding(), output));
}

void lower_dequantize(LayerLowering& layer) { layer.set_output(dequantize(layer.input())); }

// The numbers that a tensor stores, in a signed type that holds them.
Expr stored_numbers(const Input& input) {
  if (input.file_dtype() == DType::kUint8) return input.value.cast(DType::kInt32) + 128;
  if (!graph::is_unsigned(input.file_dtype())) return input.value;
  const Expr wide = input.value.cast(DType::kInt64);
  return binary(Op::kBitwiseAnd, wide,
                wide.like(static_cast<double>(graph::highest_integer(input.file_dtype()))));
}

// As in C: floats lose their fraction, and integers their high bits.
void lower_cast(LayerLowering& layer) {
  const Encoding output = layer.output();
  Expr value = stored_numbers(layer.input());
  if (is_float(value.dtype())) value = value.cast(DType::kFloat32);
  if (is_float(value.dtype()) && output.dtype() == DType::kBool) {
    return layer.set_output(equal(value, value.like(0)).apply(Op::kLogicalNot));
  }
  if (is_float(value.dtype()) && !is_float(output.dtype())) {
    const bool is_wide = output.dtype() == DType::kInt64 || output.file_dtype() == DType::kUint32;
    value = select(greater(value.like(0), value), value.apply(Op::kCeil), value.apply(Op::kFloor));
    value = is_wide ? value.clamp(-0x1p62, 0x1p62).cast(DType::kInt64) : value.cast(DType::kInt32);
  }
  if (output.file_dtype() == DType::kUint8) value = value.cast(DType::kInt32) - 128;
  layer.set_output(value.cast(output.dtype()));
}

}  // namespace

std::vector<Builtin> conversion_builtins() {
  return {
      {.name = "QUANTIZE", .lower = lower_quantize, .tflm_takes_uint8 = true},
      {.name = "DEQUANTIZE",
       .lower = lower_dequantize,
       .tflm_lacks = "float16",
       .tflm_takes_uint8 = true},
      {"CAST", lower_cast, "int64 float16"},
  };
}

}  // namespace assay::formats::tflite
