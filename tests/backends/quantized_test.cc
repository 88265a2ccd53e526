// The steps that change a tensor's quantization, or compute through it, against the reference
// engine.
#include <gtest/gtest.h>

#include <cmath>

#include "backends/both_engines.h"

namespace assay {
namespace {

using graph::ValueId;
using testing::expect_kernel;
using testing::RandomGraph;
using enum DType;

// An int8 operand that is widened, and may be a constant and broadcast along any axes.
ValueId operand(RandomGraph& g, Shape shape, Scale scale) {
  if (g.random.one_in(2)) {
    for (int64_t& extent : shape) extent = g.random.pick<int64_t>({1, extent});
  }
  const Shape stored = g.random.one_in(4) ? Shape{graph::element_count(shape)} : shape;
  const ValueId x = g.random.one_in(4) ? g.constant(kInt8, stored) : g.input(kInt8, stored);
  const int64_t zero_point = g.random.pick<int64_t>({-128, 127, g.random.between(-128, 127)});
  return g.builder.reshape(
      g.builder.rescale(x, kInt32, {.scales = {scale}, .input_zp = zero_point}), shape);
}

Shape image_shape(RandomGraph& g) {
  if (g.random.one_in(8)) return {2, g.random.between(2, 9), g.random.between(1500, 5000)};
  return {g.random.between(1, 3), g.random.between(1, 90), g.random.between(1, 90)};
}

TEST(QuantizedSteps, BroadcastSums) {
  expect_kernel("quantized_add", 150, [](RandomGraph& g) {
    const Shape shape = image_shape(g);
    const ValueId sum =
        g.builder.add(g.random.pick({Op::kAdd, Op::kSub}),
                      {operand(g, shape, g.scale(19)), operand(g, shape, g.scale(18))}, kInt32);
    return g.clamp(g.rescale(sum, kInt8, -19));
  });
}

TEST(QuantizedSteps, Products) {
  expect_kernel("quantized_multiply", 200, [](RandomGraph& g) {
    const Shape shape = image_shape(g);
    const Scale scale = g.random.one_in(10) ? g.scale(1) : Scale{};
    const ValueId product = g.builder.add(
        Op::kMul, {operand(g, shape, scale), operand(g, shape, {}), g.builder.integer(kInt8, 0)},
        kInt32);
    return g.clamp(g.rescale(product, kInt8, g.random.pick({-9, -7, -6, -1, 0, 3})));
  });
}

TEST(QuantizedSteps, RealRescale) {
  expect_kernel("real_rescale", 100, [](RandomGraph& g) {
    ops::Builder& b = g.builder;
    const int64_t channels = g.random.between(1, 40);
    std::vector<double> scales(g.random.pick<int64_t>({1, channels}));
    // Powers of two make ties.
    for (double& scale : scales)
      scale = std::ldexp(g.scale(0).multiplier, g.random.pick({-18, -32, -40}));
    const Shape shape = {1, std::ssize(scales)};
    const ValueId x = g.input(g.random.pick({kInt32, kInt48}), {9, channels},
                              g.random.pick({300, 1 << 16, 1 << 30}));
    const ValueId y =
        b.add(Op::kRealRescale, {b.constant(kFloat64, shape, Bytes::owning(scales)), x}, kInt32);
    const DType dtype = g.random.pick({kInt8, kInt16});
    return b.rescale(g.sometimes_output(y), dtype,
                     {.output_zp = dtype == kInt8 ? g.random.between(-128, 127) : 0});
  });
}

TEST(QuantizedSteps, DynamicQuantize) {
  expect_kernel("dynamic_quantize", 100, [](RandomGraph& g) {
    ops::Builder& b = g.builder;
    const ValueId x = g.input(kFloat32, {5, g.random.between(1, 70)}), low = b.clamp(x, -9, 0);
    graph::store_real(kFloat32, g.inputs[0].bytes().data(), 0,
                      g.random.pick({1.0, -77.7, double{NAN}}));
    const ValueId rows = g.random.pick({x, x, low, b.add(Op::kAbs, {x}, kFloat32)});
    const ValueId steps = b.result(g.random.pick({kInt8, kInt16})), scales = b.result(kFloat32);
    if (b.dtype(steps) == kInt8 && g.random.one_in(2)) {
      const ValueId zero_points = b.result(kInt32);
      b.add({Op::kDynamicQuantizeAffine, {rows}, {steps, scales, zero_points}});
      g.output(zero_points);
    } else {
      b.add({Op::kDynamicQuantize, {rows}, {steps, scales}});
    }
    g.output(scales);
    return steps;
  });
}

TEST(QuantizedSteps, DequantizeSums) {
  expect_kernel("dequantize_sums", 400, [](RandomGraph& g) {
    ops::Builder& b = g.builder;
    const Shape shape = {g.random.between(1, 3), g.random.between(1, 5), g.random.between(1, 40)};
    const Shape rows = {g.random.pick<int64_t>({1, shape[0], shape[0]}),
                        g.random.pick<int64_t>({1, shape[1]}), 1};
    const auto channels = [&] {
      return Shape{1, g.random.one_in(20) ? shape[1] : 1, g.random.one_in(4) ? 1 : shape[2]};
    };
    const auto times = [&](ValueId x, ValueId y) {
      const ValueId product = b.add(Op::kMul, {x, y, b.integer(kInt8, 0)}, b.dtype(x));
      if (g.random.one_in(20)) g.output(product);
      return product;
    };
    ValueId x = g.input(kInt32, shape, 1 << 26);
    if (g.random.one_in(2)) {
      const ValueId offsets =
          times(g.input(kInt32, rows, 128), g.constant(kInt32, channels(), 9999));
      x = b.add(Op::kSub, {x, offsets}, kInt32);
    }
    x = b.cast(x, kFloat32);
    const ValueId of_weights = g.constant(kFloat32, channels()), of_rows = g.input(kFloat32, rows);
    x = g.random.one_in(2) ? times(x, times(of_weights, of_rows))
                           : times(times(x, of_weights), of_rows);
    if (g.random.one_in(4)) x = b.reshape(x, {1, b.type(x).size(), 1});
    if (g.random.one_in(2)) {
      x = b.add(Op::kAdd, {x, g.constant(kFloat32, {1, 1, g.random.pick<int64_t>({1, shape[2]})})},
                kFloat32);
    }
    return g.random.one_in(2) ? x : b.clamp(x, g.random.pick({0.0, -1e7}), 6e6);
  });
}

}  // namespace
}  // namespace assay
