#include <numeric>

#include "formats/tflite/builtins.h"
#include "formats/tflite/products.h"

namespace assay::formats::tflite {
namespace {

Expr dense(const LayerLowering& layer, const Input& rows, const Input& weights,
           const std::optional<Input>& bias) {
  const bool has_zero_point = !weights.is_per_channel() && rows.dtype() == DType::kInt8;
  return weighted_sum(layer, {}, rows.with(as_pixels(rows.value)),
                      weights.with(as_pixels(weights.value)), bias,
                      has_zero_point ? weights.zero_point() : 0,
                      layer.oracle() == Oracle::kLitert ? Scaling::kFloat64 : Scaling::kFixedPoint);
}

void lower_fully_connected(LayerLowering& layer) {
  const Input input = layer.input(0), weights = layer.input(1);
  const std::optional<Input> bias = layer.optional_input(2);
  expect_rank(weights, 2);
  if (layer.option("weights_format") != 0) fail<UnsupportedError>("its weights are shuffled");
  choose_product_oracle(layer, input, weights);
  if (weights.file_dtype() == DType::kInt4 && weights.is_per_channel()) {
    layer.refused_by(Oracle::kTflm, "int4 weights with a scale for each channel");
  }
  const Input rows = input.with(input.value.reshape({-1, weights.value.dim(1)}));
  Shape shape = {rows.value.dim(0), weights.value.dim(0)};
  if (layer.option("keep_num_dims") != 0) {
    shape = input.value.shape();
    shape[input.value.axis(-1)] = weights.value.dim(0);
  }
  if (is_float(input.dtype()) && !is_float(weights.dtype())) {
    const Expr sums = float_dense(layer, rows, weights, layer.optional_value(2));
    return layer.set_output(activate(layer.activation(), layer, sums).reshape(shape));
  }
  layer.set_output(fuse_activation(layer, dense(layer, rows, weights, bias)).reshape(shape));
}

Input matrices(const LayerLowering& layer, size_t index, std::string_view adjoint) {
  const Input input = layer.input(index);
  expect_rank(input, 2, graph::kMaxRank);
  std::vector<int64_t> axes(input.value.rank());
  std::iota(axes.begin(), axes.end(), 0);
  if (layer.option(adjoint) != 0) std::swap(axes.back(), axes[axes.size() - 2]);
  return input.with(input.value.transpose(axes));
}

// MATMUL has one batch axis, which does not broadcast.
Expr multiply_matrices(Expr a, int64_t a_zero_point, Expr b, int64_t b_zero_point) {
  const int rank = std::max(a.rank(), b.rank());
  a = a.with_rank(rank);
  b = b.with_rank(rank);
  const int64_t rows = a.dim(-2), inner = a.dim(-1), columns = b.dim(-1);
  Shape batch(rank - 2);
  for (int axis = 0; axis < rank - 2; ++axis)
    batch[axis] = a.dim(axis) == 1 ? b.dim(axis) : a.dim(axis);
  const auto batched = [&](int64_t height, int64_t width) {
    Shape shape = batch;
    shape.insert(shape.end(), {height, width});
    return shape;
  };
  const int64_t count = graph::element_count(batch);
  if (b.size() == b.dim(-2) * columns) {
    a = a.reshape({1, count * rows, inner});
    b = b.reshape({1, b.dim(-2), columns});
  } else {
    a = a.broadcast(batched(rows, inner)).reshape({count, rows, inner});
    b = b.broadcast(batched(b.dim(-2), columns)).reshape({count, b.dim(-2), columns});
  }
  if (a.dtype() == DType::kInt16) b = b.cast(DType::kInt16);
  const auto number = [](const Expr& like, int64_t value) {
    return like.like(static_cast<double>(value)).reshape({1});
  };
  return a
      .apply(Op::kMatmul, {b, number(a, a_zero_point), number(b, b_zero_point)},
             sum_type(a.dtype()))
      .reshape(batched(rows, columns));
}

Expr hybrid_matmul(const LayerLowering& layer, const Input& a, const Input& b) {
  Shape shape = a.value.shape();
  const DynamicRows rows = quantize_rows(a.value.reshape({-1, shape.back()}),
                                         layer.option("asymmetric_quantize_inputs") == 0);
  const Expr sums = multiply_matrices(rows.values.reshape(shape), 0, hybrid_weights(b), 0);
  shape.back() = 1;
  return dequantize_sums(sums, rows.scales.reshape(shape), b);
}

void lower_batch_matmul(LayerLowering& layer) {
  const Input a = matrices(layer, 0, "adj_x"), b = matrices(layer, 1, "adj_y");
  choose_product_oracle(layer, a, b);
  if (is_float(a.dtype()) && !is_float(b.dtype())) return finish(layer, hybrid_matmul(layer, a, b));
  const bool has_zero_points = a.dtype() == DType::kInt8;
  const Expr sums = multiply_matrices(a.value, has_zero_points ? a.zero_point() : 0, b.value,
                                      has_zero_points ? b.zero_point() : 0);
  finish(layer, sums.dtype() == layer.output().dtype()
                    ? sums
                    : requantize(layer, sums, a, b, Scaling::kFixedPoint));
}

}  // namespace

std::vector<Builtin> dense_builtins() {
  return {{"FULLY_CONNECTED", lower_fully_connected},
          {"BATCH_MATMUL", lower_batch_matmul, "int32"}};
}

}  // namespace assay::formats::tflite
