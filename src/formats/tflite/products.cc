#include "formats/tflite/products.h"

#include "formats/tflite/schema.h"
#include "graph/elements.h"

namespace assay::formats::tflite {
namespace {

Expr convolve(const Convolution& convolution, const Expr& input, int64_t input_zero_point,
              const Expr& weights, int64_t weight_zero_point, const std::optional<Expr>& bias) {
  ops::Builder& builder = input.builder();
  const DType dtype = sum_type(input.dtype());
  const auto number = [&](DType type, int64_t value) {
    return Expr(builder, builder.integer(type, value));
  };
  graph::Attributes attributes = convolution.attributes;
  attributes.set(attr::kAccType, dtype);
  const std::vector<Expr> operands = {weights, bias ? bias_as(dtype, *bias) : number(dtype, 0),
                                      number(input.dtype(), input_zero_point),
                                      number(weights.dtype(), weight_zero_point)};
  return crop(input, convolution.input_size)
      .apply(convolution.op, operands, dtype, std::move(attributes));
}

// Without a bias, the options may state the type that it would have had.
bool has_narrow_sums(const LayerLowering& layer, const std::optional<Input>& bias) {
  if (bias) return bias->dtype() == DType::kInt32;
  if (layer.has(Quirk::kNarrowSums)) return true;
  const bool ignores_option = layer.has(Quirk::kWideSums) || (layer.oracle() == Oracle::kTflm &&
                                                              layer.op().name == "TRANSPOSE_CONV");
  return !ignores_option && layer.option("quantized_bias_type") == type_code("int32");
}

Expr to_int32(const Expr& sums) {
  return sums.dtype() == DType::kInt48 ? saturate(sums, DType::kInt32) : sums;
}

}  // namespace

DType sum_type(DType input) {
  if (is_float(input)) return input;
  return input == DType::kInt16 ? DType::kInt48 : DType::kInt32;
}

Expr bias_as(DType dtype, const Expr& bias) {
  if (dtype != DType::kInt48 || is_float(bias.dtype())) return bias.reshape({bias.size()});
  const Bytes data = bias.data();
  if (!data) fail<UnsupportedError>("a 64-bit bias must be a constant");
  std::vector<int64_t> values(bias.size());
  for (int64_t i = 0; i < bias.size(); ++i)
    values[i] = wrap(graph::load_integer(bias.dtype(), data.data(), i), 48);
  return ops::constant(bias.builder(), dtype, std::move(values));
}

Expr crop(const Expr& images, const std::optional<std::array<int64_t, 2>>& size) {
  return size ? images.slice({0, 0, 0, 0}, {images.dim(0), (*size)[0], (*size)[1], images.dim(3)})
              : images;
}

Expr accumulate(const Convolution& convolution, const Input& input, const Expr& weights,
                const std::optional<Expr>& bias, int64_t weight_zero_point) {
  // TFLite takes int16 as symmetric.
  const int64_t zero_point = input.dtype() == DType::kInt8 ? input.zero_point() : 0;
  return convolve(convolution, input.value, zero_point, weights, weight_zero_point, bias);
}

DynamicRows quantize_rows(const Expr& matrix, bool symmetric) {
  ops::Builder& builder = matrix.builder();
  const graph::ValueId values = builder.result(symmetric ? DType::kInt8 : DType::kInt16);
  const graph::ValueId scales = builder.result(DType::kFloat32);
  builder.add({Op::kDynamicQuantize, {matrix.id()}, {values, scales}});
  return {{builder, values}, {builder, scales}};
}

Expr hybrid_weights(const Input& weights) {
  if (weights.file_dtype() != DType::kUint8) return weights.value;
  // Old converters stored signed weights under the type uint8.
  return (weights.value.cast(DType::kInt32) + 128).cast(DType::kInt8);
}

Expr real_weights(const Input& weights) {
  if (is_float(weights.dtype())) return weights.value;
  return hybrid_weights(weights).cast(DType::kFloat32) * weights.scale();
}

Expr dequantize_sums(const Expr& sums, const Expr& row_scales, const Input& weights,
                     bool weights_first) {
  const Expr weight_scales =
      ops::constant(sums.builder(), DType::kFloat32, weights.scales(sums.dim(-1)));
  const Expr real = to_int32(sums).cast(DType::kFloat32);
  return weights_first ? real * weight_scales * row_scales : real * (weight_scales * row_scales);
}

Expr accumulate_hybrid(const Convolution& convolution, const Input& input, const Input& weights,
                       bool symmetric, bool weights_first) {
  const int64_t batch = input.value.dim(0);
  const DynamicRows rows = quantize_rows(input.value.reshape({batch, -1}), symmetric);
  const Expr sums = convolve(convolution, rows.values.reshape(input.value.shape()), 0,
                             hybrid_weights(weights), 0, {});
  return dequantize_sums(sums, rows.scales.reshape({batch, 1, 1, 1}), weights, weights_first);
}

Expr float_dense(const LayerLowering& layer, const Input& rows, const Input& weights,
                 const std::optional<Expr>& bias) {
  const Input pixels = rows.with(as_pixels(rows.value)),
              filters = weights.with(as_pixels(weights.value));
  const Shape shape = {rows.value.dim(0), weights.value.dim(0)};
  if (is_float(weights.dtype())) return accumulate({}, pixels, filters.value, bias).reshape(shape);
  const bool symmetric = layer.option("asymmetric_quantize_inputs") == 0;
  const Expr sums = accumulate_hybrid({}, pixels, filters, symmetric).reshape(shape);
  return bias ? sums + *bias : sums;
}

void choose_product_oracle(LayerLowering& layer, const Input& input, const Input& weights) {
  if (is_float(input.dtype()) && !is_float(weights.dtype())) {
    layer.refused_by(Oracle::kTflm, "float activations with integer weights");
  }
  if (input.dtype() == DType::kInt16 && weights.file_dtype() == DType::kInt4) {
    layer.refused_by(Oracle::kTflm, "int16 with int4 weights");
  }
}

Expr requantize(const LayerLowering& layer, const Expr& sums, const Input& input,
                const Input& weights, Scaling scaling) {
  const Encoding output = layer.output();
  const Multipliers& stated = layer.stated().multipliers;
  if (!stated.empty()) return rescale(sums, stated, layer.rounding(), output);
  const double input_scale = input.scale(), output_scale = output.scale();
  const Precision f = layer.precision();
  std::vector<double> ratios;
  for (const double scale : weights.scales(sums.dim(-1)))
    ratios.push_back(f(input_scale * scale) / output_scale);
  if (scaling == Scaling::kFloat64) return rescale_in_float64({sums}, ratios, output);
  return rescale(sums, multipliers_of(layer, ratios), layer.rounding(), output);
}

Expr weighted_sum(const LayerLowering& layer, const Convolution& convolution, const Input& input,
                  const Input& weights, const std::optional<Input>& bias, int64_t weight_zero_point,
                  Scaling scaling) {
  // A 32-bit bias makes the sums of int16 32 bits wide too, and they then meet whole multipliers.
  const bool narrows = input.dtype() == DType::kInt16 && has_narrow_sums(layer, bias);
  const bool adds_later = narrows && bias && !bias->value.data();
  const std::optional<Expr> added = bias && !adds_later ? std::optional(bias->value) : std::nullopt;
  Expr sums = accumulate(convolution, input, weights.value, added, weight_zero_point);
  if (narrows) sums = to_int32(sums);
  if (adds_later) sums = sums + bias->value;
  if (!is_float(sums.dtype())) sums = requantize(layer, sums, input, weights, scaling);
  return crop(sums, convolution.output_size);
}

}  // namespace assay::formats::tflite
