// Convolutions and matrix products run on kernels, together with the nodes that they absorb.
// Floats here are multiples of 1/8, whose sums are exact in any order.
#include <gtest/gtest.h>

#include "backends/both_engines.h"
#include "kernels/conv/convolution.h"

namespace assay {
namespace {

using graph::ValueId;
using testing::expect_engines_agree;
using testing::KernelCounts;
using testing::RandomGraph;
using Integers = std::vector<int64_t>;
using enum DType;

struct Types {
  DType input;
  DType weight;
  DType sum;
};

constexpr Types kBytes = {kInt8, kInt8, kInt32};
constexpr Types kWide = {kInt16, kInt8, kInt48};
constexpr Types kFloats = {kFloat32, kFloat32, kFloat32};

ValueId zero_point(RandomGraph& g, DType dtype) {
  return is_float(dtype) ? g.builder.real(dtype, 0)
                         : g.constant(dtype, {1}, dtype == kInt8 ? 128 : 0);
}

ValueId weights(RandomGraph& g, DType dtype, const Shape& shape) {
  return g.random.one_in(3) ? g.input(dtype, shape) : g.constant(dtype, shape);
}

ValueId convolve(RandomGraph& g, Op op, Types types, ValueId x, const Shape& kernel,
                 graph::Attributes attributes) {
  attributes.set(attr::kAccType, types.sum);
  attributes.set(attr::kLocalBound, int64_t{1});
  const Shape biases = {g.random.pick<int64_t>({1, kernel[0]})};
  const ValueId bias =
      types.sum == kInt48 ? g.constant(types.sum, biases) : weights(g, types.sum, biases);
  return g.builder.add(op,
                       {x, weights(g, types.weight, kernel), bias, zero_point(g, types.input),
                        zero_point(g, types.weight)},
                       types.sum, attributes);
}

// A RESHAPE at times, a RESCALE to any type if the sums are integers, and a CLAMP.
ValueId add_tail(RandomGraph& g, ValueId sums) {
  ops::Builder& b = g.builder;
  const int64_t channels = b.shape(sums).back();
  if (g.random.one_in(2)) sums = b.reshape(sums, {b.type(sums).size() / channels, channels});
  if (is_float(b.dtype(sums))) return b.clamp(sums, -3, 6);
  const DType dtype = g.random.pick({kInt8, kInt16, kInt32});
  ops::RescaleSpec spec{.scales = std::vector<Scale>(g.random.pick<int64_t>({1, channels})),
                        .scale32 = b.dtype(sums) == kInt32};
  for (Scale& scale : spec.scales) {
    scale = g.scale(-10);
    if (!spec.scale32) scale = {scale.multiplier >> 16, scale.shift - 16};
  }
  const ValueId result = b.rescale(sums, dtype, spec);
  return dtype == kInt32 ? result : g.clamp(result);
}

// Expects nothing but steps of the convolution kernels.
void expect_only_convolutions(const KernelCounts& counts) {
  EXPECT_FALSE(counts.kernels().empty());
  for (const std::string& kernel : counts.kernels()) {
    const auto is_used = [&name = kernel](std::string_view variant) {
      return name.ends_with(variant);
    };
    EXPECT_TRUE(std::ranges::any_of(kernels::convolution_variants(), is_used)) << kernel;
  }
}

void check(FunctionRef<ValueId(RandomGraph&)> build) {
  expect_only_convolutions(
      expect_engines_agree(60, [&](RandomGraph& g) { return add_tail(g, build(g)); }));
}

// Few pixels and many channels make threads share a strip.
ValueId add_residual(RandomGraph& g) {
  ops::Builder& b = g.builder;
  const Types types = g.random.pick({kBytes, kFloats});
  const bool heavy = g.random.one_in(5);
  const int64_t size = heavy ? 4 : g.random.between(1, 20);
  const int64_t channels = heavy ? 160 : g.random.between(1, 40);
  const ValueId x = g.input(types.input, {g.random.between(1, 2), size, size, channels});
  ValueId y = convolve(g, Op::kConv2d, types, x, {channels, 1, 3, channels},
                       {{attr::kPad, Integers{0, 0, 1, 1}},
                        {attr::kStride, Integers{1, 1}},
                        {attr::kDilation, Integers{1, 1}}});
  const bool ours_first = g.random.one_in(2);
  if (types.input == kFloat32) {
    y = b.add(Op::kAdd, {ours_first ? y : x, ours_first ? x : y}, kFloat32);
    return g.random.one_in(2) ? y : b.clamp(y, -3, 6);
  }
  y = g.clamp(b.rescale(y, kInt8, {.scales = {g.scale(-10)}}));
  const auto widen = [&](ValueId term) {
    const ValueId wide = b.rescale(
        term, kInt32, {.scales = {{1 << 30, 10}}, .input_zp = g.random.between(-128, 127)});
    return b.rescale(wide, kInt32, {.scales = {g.scale(-2)}});
  };
  const ValueId sum = b.add(g.random.pick({Op::kAdd, Op::kSub}),
                            {widen(ours_first ? y : x), widen(ours_first ? x : y)}, kInt32);
  return g.clamp(b.rescale(sum, kInt8, {.scales = {g.scale(-19)}}));
}

TEST(Products, TakeInAResidualAddition) {
  expect_only_convolutions(
      expect_engines_agree(80, [](RandomGraph& g) { return add_residual(g); }));
}

TEST(Products, Matrices) {
  check([](RandomGraph& g) {
    const Types types = g.random.pick({kBytes, kFloats});
    const Shape size = g.shape(4, 20);
    const ValueId right = weights(g, types.weight, {size[0], size[2], size[3]});
    int64_t rows = size[1] + (g.graph.values[right].is_constant() ? 0 : 3);
    if (types.input == kFloat32 && size[0] > 1) rows += 30;  // Else they may be tiny.
    return g.builder.add(Op::kMatmul,
                         {g.input(types.input, {size[0], rows, size[2]}), right,
                          zero_point(g, types.input), zero_point(g, types.weight)},
                         types.sum);
  });
}

TEST(Products, TinyFloatMatricesAreNotPacked) {
  const KernelCounts counts = expect_engines_agree(100, [](RandomGraph& g) {
    const int64_t batch = g.random.between(2, 40), rows = g.random.between(1, 9);
    const int64_t depth = g.random.between(1, 12), columns = g.random.between(1, 12);
    const Op op = g.random.pick({Op::kMatmul, Op::kMatmulT});
    const Shape right =
        op == Op::kMatmul ? Shape{batch, depth, columns} : Shape{batch, columns, depth};
    return g.builder.add(op,
                         {g.input(kFloat32, {batch, rows, depth}), weights(g, kFloat32, right),
                          zero_point(g, kFloat32), zero_point(g, kFloat32)},
                         kFloat32);
  });
  EXPECT_EQ(counts.kernels(), std::set<std::string>{"row_products"});
}

// Of up to three rows for each of the matrices.
ValueId multiply_rows(RandomGraph& g, Types types, Op op, ValueId matrices) {
  const Shape shape = g.builder.shape(matrices);
  const int64_t depth = shape[op == Op::kMatmul ? 1 : 2];
  return g.builder.add(op,
                       {g.input(types.input, {shape[0], g.random.between(1, 3), depth}), matrices,
                        zero_point(g, types.input), zero_point(g, types.weight)},
                       types.sum);
}

ValueId tile(RandomGraph& g, ValueId x, const Shape& multiples) {
  return g.builder.add(Op::kTile, {x, g.builder.shape_operand(multiples)}, g.builder.dtype(x));
}

// The table makes the network so large that each step prefetches for the next ones.
TEST(Products, RunInANetworkThatStreamsItsWeights) {
  expect_engines_agree(1, [](RandomGraph& g) {
    ops::Builder& b = g.builder;
    constexpr int64_t kRows = 8192, kWidth = kernels::kMostCachedWeightBytes / kRows + 1;
    Tensor table(kInt8, {1, kRows, kWidth});
    std::ranges::fill(table.bytes(), std::byte{3});
    const ValueId token = b.add(Op::kAbs, {g.input(kInt32, {1, 1}, kRows - 1)}, kInt32);
    ValueId x = b.add(Op::kGather, {b.constant(std::move(table)), token}, kInt8);
    for (const int64_t outputs : {20, 150, 3}) {
      const ValueId right = g.constant(kInt8, {1, b.shape(x)[2], outputs});
      x = b.add(Op::kMatmul, {x, right, zero_point(g, kInt8), zero_point(g, kInt8)}, kInt32);
      g.output(x);
      x = b.add(Op::kCast, {x}, kInt8);
    }
    return x;
  });
}

TEST(Products, FewRowsReadACacheWhereItLies) {
  const KernelCounts counts = expect_engines_agree(80, [](RandomGraph& g) {
    ops::Builder& b = g.builder;
    const Types types = g.random.pick({kBytes, kFloats});
    const int64_t heads = g.random.between(1, 3), sharers = g.random.between(1, 3);
    const int64_t length = g.random.between(1, 150), width = g.random.between(1, 150);
    ValueId x = g.input(types.weight, {length + 2, heads, width});
    x = b.transpose(b.slice(x, {1, 0, 0}, {length, heads, width}), {1, 0, 2});
    x = tile(g, b.reshape(x, {heads, 1, length, width}), {1, sharers, 1, 1});
    x = b.reshape(x, {heads * sharers, length, width});
    if (g.random.one_in(2)) x = b.transpose(x, {0, 2, 1});
    return multiply_rows(g, types, g.random.pick({Op::kMatmul, Op::kMatmulT}), x);
  });
  EXPECT_EQ(counts.kernels(), std::set<std::string>{"row_products"});
}

TEST(Products, FewRowsMeetAnyLayout) {
  const KernelCounts counts = expect_engines_agree(300, [](RandomGraph& g) {
    ops::Builder& b = g.builder;
    const Types types = g.random.pick({kBytes, kFloats});
    ValueId x = g.input(types.weight, g.shape(3, 8));
    for (int64_t nodes = g.random.between(0, 4); nodes > 0; --nodes) {
      const Shape shape = b.shape(x);
      const Integers order = g.permutation(3);
      const int64_t kind = g.random.between(0, 4);
      if (kind == 0) x = b.transpose(x, order);
      if (kind == 1) x = g.slice(x);
      if (kind == 2) x = tile(g, x, g.shape(3, 2));
      if (kind == 3) x = b.reshape(x, {shape[order[0]], shape[order[1]], shape[order[2]]});
      if (kind == 4) x = b.reshape(x, {1, shape[0] * shape[1], shape[2]});
      g.sometimes_output(x);
    }
    return multiply_rows(g, types, g.random.pick({Op::kMatmul, Op::kMatmulT}), x);
  });
  EXPECT_EQ(counts.fewest("row_products"), 300);
}

ValueId convolve_crop(RandomGraph& g, const Integers& pad) {
  const ValueId crop = g.builder.slice(g.input(kInt8, {1, 8, 9, 5}), {0, 1, 0, 0}, {1, 7, 6, 5});
  return convolve(
      g, Op::kConv2d, kBytes, crop, {9, 2, 2, 5},
      {{attr::kPad, pad}, {attr::kStride, Integers{1, 1}}, {attr::kDilation, Integers{1, 1}}});
}

TEST(Products, ReadThroughACropUnlessItBordersOnPadding) {
  check([](RandomGraph& g) { return convolve_crop(g, {0, 1, 1, 0}); });
  for (const Integers& pad : {Integers{1, 0, 0, 0}, Integers{0, 0, 0, 1}}) {
    const KernelCounts counts =
        expect_engines_agree(1, [&](RandomGraph& g) { return convolve_crop(g, pad); });
    EXPECT_GT(counts.fewest("strided_copy"), 0);
  }
}

TEST(Products, LayersWithTheSameWeightsKeepTheirOwnParameters) {
  expect_engines_agree(60, [](RandomGraph& g) {
    ops::Builder& b = g.builder;
    const ValueId shared = g.constant(kInt8, {1, 24, 24});
    ValueId x = g.input(kInt8, {1, 3, 24});
    for (int step = 0; step < 8; ++step) {
      const ValueId zero = b.integer(kInt8, g.random.one_in(5) ? 9 : 0);
      x = b.add(g.random.one_in(5) ? Op::kMatmulT : Op::kMatmul, {x, shared, zero, zero}, kInt32);
      x = b.rescale(x, kInt8, {.scales = {{1 << 30, g.random.one_in(5) ? 38 : 39}}});
    }
    return x;
  });
}

TEST(Products, WideSumsThatAreOnlyNarrowedNeedNoStepForIt) {
  const KernelCounts counts = expect_engines_agree(40, [](RandomGraph& g) {
    const int64_t channels = g.random.between(1, 600);
    const ValueId sums = convolve(g, Op::kConv2d, kWide, g.input(kInt16, {1, 3, 2, channels}, 255),
                                  {9, 1, 1, channels},
                                  {{attr::kPad, Integers(4, 0)},
                                   {attr::kStride, Integers(2, 1)},
                                   {attr::kDilation, Integers(2, 1)}});
    const ValueId narrow =
        g.builder.rescale(sums, kInt32, {.scales = {{1 << 14, 14}}, .scale32 = false});
    return g.rescale(g.sometimes_output(narrow), kInt16, -6);
  });
  EXPECT_EQ(counts.most("wide_rescale"), 0);
}

}  // namespace
}  // namespace assay
