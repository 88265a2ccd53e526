// Sums of inputs times weights, which convolutions, dense layers, LSTM and SVDF share.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "formats/tflite/scaling.h"

namespace assay::formats::tflite {

/// A TOSA convolution without its operands. By default it is a dense layer, from [rows, 1, 1,
/// inputs] with weights [outputs, 1, 1, inputs].
struct Convolution {
  Op op = Op::kConv2d;
  graph::Attributes attributes = ops::pointwise_window();
  /// The rows and columns of the input that it is given, and those of its result that are kept.
  std::optional<std::array<int64_t, 2>> input_size;
  std::optional<std::array<int64_t, 2>> output_size;
};

/// The top left corner of images.
Expr crop(const Expr& images, const std::optional<std::array<int64_t, 2>>& size);

/// int32 for int8, int48 for int16, or float32.
DType sum_type(DType input);

/// A bias of any shape as a list of the sums' type.
Expr bias_as(DType dtype, const Expr& bias);

/// The unscaled sums.
Expr accumulate(const Convolution& convolution, const Input& input, const Expr& weights,
                const std::optional<Expr>& bias = {}, int64_t weight_zero_point = 0);

/// Floats that are quantized at run time, with a scale for each row.
struct DynamicRows {
  Expr values;
  Expr scales;
};

DynamicRows quantize_rows(const Expr& matrix, bool symmetric);

/// The integers of weights that meet such rows.
Expr hybrid_weights(const Input& weights);

/// Float or integer weights as float32.
Expr real_weights(const Input& weights);

/// From sums of such rows times weights back to float32. The scales broadcast against the sums.
/// `weights_first` orders the two products: a last bit may decide how the next layer quantizes.
Expr dequantize_sums(const Expr& sums, const Expr& row_scales, const Input& weights,
                     bool weights_first = false);

/// The sums of float32 images, each quantized as a whole, and integer weights; as float32.
Expr accumulate_hybrid(const Convolution& convolution, const Input& input, const Input& weights,
                       bool symmetric, bool weights_first = false);

/// rows x weights^T + bias in float32, with float or integer weights.
Expr float_dense(const LayerLowering& layer, const Input& rows, const Input& weights,
                 const std::optional<Expr>& bias = {});

/// Notes the operands that only LiteRT takes.
void choose_product_oracle(LayerLowering& layer, const Input& input, const Input& weights);

enum class Scaling { kFixedPoint, kFloat64 };

/// Scales sums to the layer's output, with one ratio for each scale of `weights`.
Expr requantize(const LayerLowering& layer, const Expr& sums, const Input& input,
                const Input& weights, Scaling scaling);

/// A whole integer or float layer, but for its activation.
Expr weighted_sum(const LayerLowering& layer, const Convolution& convolution, const Input& input,
                  const Input& weights, const std::optional<Input>& bias, int64_t weight_zero_point,
                  Scaling scaling);

}  // namespace assay::formats::tflite
