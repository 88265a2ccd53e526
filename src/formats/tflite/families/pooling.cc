#include <algorithm>

#include "formats/tflite/builtins.h"
#include "formats/tflite/products.h"
#include "formats/tflite/window.h"

namespace assay::formats::tflite {
namespace {

struct Pool {
  Expr images;
  Shape kernel;
  Window window;

  graph::Attributes attributes() const {
    return {{attr::kKernel, kernel}, {attr::kStride, window.stride}, {attr::kPad, window.pad}};
  }
};

Pool pool_of(const LayerLowering& layer) {
  const Input input = layer.input();
  expect_rank(input, 4);
  expect_same_type(input, layer.output());
  const Shape kernel = {layer.option("filter_height"), layer.option("filter_width")};
  const Window window = place_window(layer, input.value.shape(), {kernel[0], kernel[1]});
  return {crop(input.value, window.input_size), kernel, window};
}

// TFLite averages the stored values, whatever the zero point. `stored_zero` is the working form of
// 0.
Expr average(const Pool& pool, int64_t stored_zero) {
  const DType dtype = pool.images.dtype();
  const Expr zero = pool.images.like(static_cast<double>(stored_zero)).reshape({1});
  graph::Attributes attributes = pool.attributes();
  attributes.set(attr::kAccType, is_float(dtype) ? dtype : DType::kInt32);
  return pool.images.apply(Op::kAvgPool2d, {zero, zero}, dtype, std::move(attributes));
}

// AVG_POOL2D multiplies by a reciprocal, which is too coarse for huge windows. This divides.
Expr average_by_division(const LayerLowering& layer, const Pool& pool, int64_t stored_zero) {
  const Convolution summing{Op::kDepthwiseConv2d,
                            {{attr::kPad, pool.window.pad},
                             {attr::kStride, pool.window.stride},
                             {attr::kDilation, Shape{1, 1}}}};
  const Shape filters = {pool.kernel[0], pool.kernel[1], pool.images.dim(3), 1};
  layer.check_size(filters);
  const Expr ones = ops::constant<int8_t>(layer.builder(), DType::kInt8, {1}).broadcast(filters);
  const auto sum = [&](const Expr& images, int64_t zero) {
    const Tensor raw{.dtype = images.dtype(), .quantization = {{1}, {zero}}};
    return saturate(accumulate(summing, {Encoding(raw), images}, ones), DType::kInt32);
  };
  const Expr sums = sum(pool.images, stored_zero);
  const Expr counts = sum(pool.images.like(1).broadcast(pool.images.shape()), 0);
  const Expr half = divide(counts, counts.like(2));
  const Expr rounded = select(greater(sums, sums.like(0)), sums + half, sums - half);
  return saturate(divide(rounded, counts), {pool.images.dtype(), stored_zero});
}

void lower_average(LayerLowering& layer) {
  const Pool pool = pool_of(layer);
  const DType dtype = pool.images.dtype();
  const int64_t stored_zero = layer.input().file_dtype() == DType::kUint8 ? -128 : 0;
  const int64_t cells =
      std::min(pool.kernel[0], pool.images.dim(1)) * std::min(pool.kernel[1], pool.images.dim(2));
  const bool is_huge = !is_float(dtype) && cells >= (dtype == DType::kInt8 ? 1 << 21 : 1 << 14);
  finish(layer,
         is_huge ? average_by_division(layer, pool, stored_zero) : average(pool, stored_zero));
}

void lower_maximum(LayerLowering& layer) {
  const Pool pool = pool_of(layer);
  graph::Attributes attributes = pool.attributes();
  attributes.set(attr::kNanMode, NanMode::kPropagate);
  finish(layer, pool.images.apply(Op::kMaxPool2d, {}, pool.images.dtype(), std::move(attributes)));
}

void lower_l2(LayerLowering& layer) {
  Pool pool = pool_of(layer);
  pool.images = pool.images * pool.images;
  finish(layer, average(pool, 0).apply(Op::kSqrt));
}

}  // namespace

std::vector<Builtin> pooling_builtins() {
  return {
      {"AVERAGE_POOL_2D", lower_average}, {"MAX_POOL_2D", lower_maximum}, {"L2_POOL_2D", lower_l2}};
}

}  // namespace assay::formats::tflite
