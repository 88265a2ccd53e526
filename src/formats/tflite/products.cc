#include "formats/tflite/products.h"

#include <algorithm>
#include <numeric>

#include "base/weight_store.h"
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

// Whether the sums can be those of bytes, less the zero point times each filter's sum. Padding
// would have to be that zero point, and both terms together must fit 32 bits.
bool can_multiply_bytes(const Convolution& convolution, const Expr& filters) {
  return convolution.op == Op::kConv2d && filters.dtype() == DType::kInt8 && filters.data() &&
         filters.size() > 0 && filters.size() / filters.dim(0) < 1 << 15 &&
         std::ranges::count(convolution.attributes.get(attr::kPad), 0) == 4;
}

Expr filter_sums(const Expr& filters) {
  ops::Builder& builder = filters.builder();
  const Bytes weights = filters.data();
  const int64_t count = filters.dim(0), length = filters.size() / count;
  const auto add_up = [&] {
    std::vector<int32_t> sums(count);
    for (int64_t i = 0; i < count; ++i) {
      const std::span filter = weights.as<int8_t>().subspan(i * length, length);
      sums[i] = std::accumulate(filter.begin(), filter.end(), 0);
    }
    return Bytes::owning(std::move(sums));
  };
  const Bytes sums =
      derive(builder.graph().store, Recipe("filter sums", count), {&weights, 1}, add_up);
  return {builder, builder.constant(DType::kInt32, {1, 1, 1, count}, sums)};
}

// The sums of images with a zero point each, and their scales.
DynamicRows accumulate_bytes(const Convolution& convolution, const Expr& images,
                             const Expr& filters) {
  ops::Builder& builder = images.builder();
  const Expr rows = images.reshape({images.dim(0), -1});
  const Expr values(builder, builder.result(DType::kInt8));
  const Expr scales(builder, builder.result(DType::kFloat32));
  const Expr zero_points(builder, builder.result(DType::kInt32));
  builder.add(
      {Op::kDynamicQuantizeAffine, {rows.id()}, {values.id(), scales.id(), zero_points.id()}});
  const Expr offsets = zero_points.reshape({images.dim(0), 1, 1, 1});
  const Expr sums = convolve(convolution, values.reshape(images.shape()), 0, filters, 0, {});
  return {sums - offsets * filter_sums(filters), scales};
}

DynamicRows accumulate_centered(const Convolution& convolution, const Expr& images,
                                const Expr& filters, bool symmetric) {
  const DynamicRows rows = quantize_rows(images.reshape({images.dim(0), -1}), symmetric);
  return {convolve(convolution, rows.values.reshape(images.shape()), 0, filters, 0, {}),
          rows.scales};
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
  const Expr filters = hybrid_weights(weights);
  const DynamicRows sums = !symmetric && can_multiply_bytes(convolution, filters)
                               ? accumulate_bytes(convolution, input.value, filters)
                               : accumulate_centered(convolution, input.value, filters, symmetric);
  return dequantize_sums(sums.values, sums.scales.reshape({input.value.dim(0), 1, 1, 1}), weights,
                         weights_first);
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
