// Each operator that is not a product runs on its kernel, and gives the reference engine's bits.
#include <gtest/gtest.h>

#include <cmath>

#include "backends/both_engines.h"

namespace assay {
namespace {

using graph::ValueId;
using testing::expect_kernel;
using testing::RandomGraph;
using enum DType;

TEST(Steps, SlicesThatAreOneRunShareMemory) {
  testing::KernelCounts counts = testing::expect_engines_agree(300, [](RandomGraph& g) {
    const auto changed = [&](ValueId x) {
      return g.random.one_in(2) ? x
                                : g.builder.add(Op::kBitwiseNot, {g.sometimes_output(x)}, kInt16);
    };
    const ValueId x = changed(g.input(kInt16, {6, g.random.between(1, 9)}));
    const ValueId part = g.slice(x);
    g.output(changed(g.slice(g.builder.reshape(part, {g.builder.type(part).size()}))));
    return changed(g.slice(x));
  });
  EXPECT_GT(counts.fewest("strided_copy"), 0);

  RandomGraph g(0);
  g.output(g.builder.slice(g.input(kInt8, {4, 5, 6}), {2, 1, 0}, {1, 3, 6}));
  counts = {};
  testing::expect_engines_agree(g, counts);
  EXPECT_TRUE(counts.kernels().empty());
}

TEST(Steps, ProductsOfWideMatrices) {
  expect_kernel("wide_matmul", 100, [](RandomGraph& g) {
    const Shape sizes = g.shape(3, 50);
    const bool transposed = g.random.one_in(2);
    const ValueId a = g.input(kInt16, {g.random.pick({1, 3}), sizes[0], sizes[1]});
    const ValueId b = g.input(
        kInt16, {g.random.pick({1, 3}), sizes[transposed ? 2 : 1], sizes[transposed ? 1 : 2]});
    const ValueId zero = g.builder.integer(kInt16, 0);
    return g.builder.add(transposed ? Op::kMatmulT : Op::kMatmul, {a, b, zero, zero}, kInt48);
  });
}

TEST(Steps, MatricesThatBroadcast) {
  testing::KernelCounts counts = testing::expect_engines_agree(60, [](RandomGraph& g) {
    const auto matrices = [&](int64_t rows, int64_t columns) {
      Shape shape = {g.random.pick({1, 2}), g.random.pick({1, 3}), rows, columns};
      shape.erase(shape.begin(), shape.begin() + g.random.pick({0, 0, 1, 2}));
      return g.input(kInt8, shape);
    };
    const ValueId zero = g.builder.integer(kInt8, 5);
    return g.builder.add(Op::kMatmul, {matrices(4, 9), matrices(9, 7), zero, zero}, kInt32);
  });
  EXPECT_GT(counts.fewest("strided_copy"), 0);
  EXPECT_EQ(counts.most("reference"), 0);
}

TEST(Steps, ConcatenatedSlices) {
  expect_kernel("strided_copy", 100, [](RandomGraph& g) {
    const Shape shape = g.shape(3);
    const auto part = [&] {
      const ValueId whole =
          g.input(kInt16, {shape[0] + 2, shape[1] + 1, shape[2] + g.random.between(0, 3)});
      return g.sometimes_output(g.builder.slice(whole, {g.random.between(0, 2), 1, 0}, shape));
    };
    return g.builder.add(Op::kConcat, {part(), g.input(kInt16, shape), part()}, kInt16,
                         {{attr::kAxis, g.random.between(0, 2)}});
  });
}

TEST(Steps, WeightedSums) {
  expect_kernel("weighted_sum", 200, [](RandomGraph& g) {
    ops::Builder& b = g.builder;
    const int64_t batch = g.random.between(1, 3), units = g.random.between(1, 9);
    const int64_t rank = g.random.between(1, 2), memory = g.random.between(1, 20);
    const Shape shape = {batch, units * rank, memory};
    ValueId x = b.cast(g.input(g.random.pick({kInt8, kInt16}), shape), kInt32);
    if (g.random.one_in(4))
      x = b.add(Op::kSub, {x, b.integer(kInt32, g.random.between(-150, 150), 3)}, kInt32);
    const Shape weights = {g.random.pick<int64_t>({1, batch}), shape[1],
                           g.random.one_in(9) ? 1 : memory};
    x = b.add(Op::kMul, {x, g.constant(kInt32, weights, 1000), b.integer(kInt8, 0)}, kInt32);
    return b.add(Op::kReduceSum, {b.reshape(g.sometimes_output(x), {batch, units, rank * memory})},
                 kInt32, {{attr::kAxis, int64_t{g.random.one_in(20) ? 1 : 2}}});
  });
}

TEST(Steps, Reductions) {
  expect_kernel("reduce", 100, [](RandomGraph& g) {
    const DType dtype = g.random.pick({kInt8, kInt16, kInt32, kFloat16, kFloat32});
    const ValueId x = g.input(dtype, g.shape(3, 20));
    const graph::Attributes attributes = {{attr::kAxis, g.random.between(0, 2)},
                                          {attr::kNanMode, NanMode::kPropagate}};
    if (dtype != kInt32) g.output(g.builder.add(Op::kArgmax, {x}, kInt32, attributes));
    if (dtype != kInt8 && dtype != kInt16)
      g.output(g.builder.add(Op::kReduceSum, {x}, dtype, attributes));
    if (dtype == kInt8 || dtype == kInt16) {
      const ops::RescaleSpec centring{.scales = {{1 << 30, g.random.pick({30, 30, 29})}},
                                      .input_zp = dtype == kInt8 ? -77 : 0};
      g.output(g.builder.add(Op::kReduceSum, {g.builder.rescale(x, kInt32, centring)}, kInt32,
                             attributes));
    }
    const ValueId truths = g.input(kBool, g.shape(3, 3));
    g.output(g.builder.add(g.random.pick({Op::kReduceAll, Op::kReduceAny}), {truths}, kBool,
                           attributes));
    g.output(g.builder.add(Op::kReduceMin, {x}, dtype, attributes));
    return g.builder.add(Op::kReduceMax, {x}, dtype, attributes);
  });
}

ValueId resize(RandomGraph& g, DType from, DType to, ResizeMode mode) {
  // Float weights are exact if the numerator is a power of two.
  const int64_t numerator = is_float(from) ? g.random.pick({2, 4, 8}) : g.random.between(2, 9);
  const int64_t offset = g.random.between(-1, 1);
  ops::Builder& b = g.builder;
  const ValueId x = g.input(from, {2, g.random.between(2, 5), 3, g.random.between(1, 40)});
  return b.add(Op::kResize,
               {x, b.shape_operand({numerator, 1, numerator, 2}), b.shape_operand({offset, 1}),
                b.shape_operand({1, 1})},
               to, {{attr::kMode, mode}});
}

TEST(Steps, Resize) {
  expect_kernel("resize_bilinear", 60, [](RandomGraph& g) {
    g.output(resize(g, kInt16, kInt16, ResizeMode::kNearest));
    g.output(resize(g, kInt16, kInt48, ResizeMode::kBilinear));
    g.output(resize(g, kFloat32, kFloat32, ResizeMode::kBilinear));
    return g.rescale(g.sometimes_output(resize(g, kInt8, kInt32, ResizeMode::kBilinear)), kInt8,
                     -5);
  });
}

TEST(Steps, BilinearSample) {
  expect_kernel("resize_bilinear", 150, [](RandomGraph& g) {
    const DType dtype = g.random.pick({kInt8, kInt8, kInt8, kInt16, kFloat32});
    const DType position =
        dtype == kFloat32 || (dtype == kInt8 && g.random.one_in(2)) ? kFloat32 : kInt32;
    const int64_t steps = g.random.pick({2, 64, 1000});
    const auto positions = [&](int64_t size) {
      Tensor list(position, {g.random.between(1, 20)});

      for (int64_t i = 0; i < list.shape()[0]; ++i) {
        const double place = static_cast<double>(g.random.between(-steps, size * steps)) /
                             static_cast<double>(steps);
        if (position == kFloat32) {
          graph::store_real(position, list.bytes().data(), i, place);
        } else {
          graph::store_integer(position, list.bytes().data(), i, std::llround(place * 1024));
        }
      }
      return g.builder.constant(list);
    };
    const ValueId x = g.input(dtype, {2, 3, 5, g.random.between(1, 30)});
    return g.builder.add(Op::kBilinearSample, {x, positions(3), positions(5)}, dtype,
                         {{attr::kTiesAway, g.random.one_in(2)}});
  });
}

TEST(Steps, Softmax) {
  expect_kernel("softmax", 100, [](RandomGraph& g) {
    const double step = g.random.pick({0.0, 0.001, 0.05, 0.3});
    std::vector<int64_t> exponentials(256);
    for (int i = 0; i < 256; ++i) exponentials[i] = std::llround(INT32_MAX * std::exp(-step * i));
    const int64_t length = g.random.between(1, g.random.pick({2, 12, 100, 5000}));
    const ValueId x = g.input(kInt8, {g.random.between(1, 10000 / length), length});
    return g.builder.add(Op::kQuantizedSoftmax, {x, g.builder.integers(kInt32, exponentials)},
                         g.random.pick({kInt8, kInt16}));
  });
}

TEST(Steps, WideTable) {
  expect_kernel("elementwise", 3, [](RandomGraph& g) {
    ValueId x = g.input(kInt16, {30000});
    for (int i = 0; i < 2; ++i)
      x = g.builder.add(Op::kWideTable, {x, g.constant(kInt16, {65536})}, kInt16);
    return x;
  });
}

TEST(Steps, RescaleOfWideSums) {
  expect_kernel("wide_rescale", 30, [](RandomGraph& g) {
    ops::RescaleSpec spec{.scales = std::vector<Scale>(g.random.pick({1, 7})), .scale32 = false};
    for (Scale& scale : spec.scales)
      scale = {g.scale(0).multiplier >> 16, g.random.pick({25, 40, 48})};
    const DType dtype = g.random.pick({kInt8, kInt16, kInt32});
    if (dtype == kInt8) spec.output_zp = -20;
    return g.builder.rescale(g.input(kInt48, {9, 7}, int64_t{1} << 40), dtype, spec);
  });
}

// An int32 of about 10 bits from one or two others.
ValueId integer_operation(RandomGraph& g, ValueId x, ValueId y) {
  ops::Builder& b = g.builder;
  const auto scalar = [&](DType dtype, int64_t low, int64_t high) {
    return b.integer(dtype, g.random.between(low, high), b.type(x).rank());
  };
  const DType narrow = g.random.pick({kInt8, kInt16});
  switch (g.random.between(0, 8)) {
    case 0:
      return b.add(g.random.pick({Op::kAdd, Op::kSub, Op::kMaximum, Op::kMinimum, Op::kBitwiseAnd,
                                  Op::kBitwiseOr, Op::kBitwiseXor}),
                   {x, y}, kInt32, {{attr::kNanMode, NanMode::kPropagate}});
    case 1:
      return b.add(Op::kMul, {x, y, b.integer(kInt8, g.random.between(14, 17))}, kInt32);
    case 2:
      return b.add(g.random.pick({Op::kAbs, Op::kClz, Op::kBitwiseNot}), {x}, kInt32);
    case 3: {
      Op op =
          g.random.pick({Op::kLogicalLeftShift, Op::kLogicalRightShift, Op::kArithmeticRightShift});
      return b.cast(b.add(op, {b.cast(x, narrow), scalar(narrow, 0, 7)}, narrow,
                          {{attr::kRound, g.random.one_in(2)}}),
                    kInt32);
    }
    case 4: {
      const ValueId test =
          b.add(g.random.pick({Op::kEqual, Op::kGreater, Op::kGreaterEqual}), {x, y}, kBool);
      const ValueId other = b.add(Op::kLogicalNot, {b.cast(y, kBool)}, kBool);
      Op op = g.random.pick({Op::kLogicalAnd, Op::kLogicalOr, Op::kLogicalXor});
      return b.add(Op::kSelect, {b.add(op, {test, other}, kBool), x, y}, kInt32);
    }
    case 5: {
      const ValueId zero_point = b.integer(narrow, narrow == kInt8 ? -100 : 0);
      return b.cast(
          b.add(Op::kNegate, {g.clamp(b.cast(x, narrow)), zero_point, zero_point}, narrow), kInt32);
    }
    case 6:
      return g.rescale(
          b.add(Op::kTable, {b.cast(x, kInt16), g.constant(kInt16, {513}, 9000)}, kInt32), kInt32,
          -10);
    case 7: {
      ops::RescaleSpec spec{.rounding = Rounding::kDouble, .output_zp = narrow == kInt8 ? 3 : 0};
      spec.scales.resize(b.shape(x).back());
      for (Scale& scale : spec.scales) scale = g.scale(-3);
      const ops::RescaleSpec to_unsigned{.output_zp = narrow == kInt8 ? 200 : 32768,
                                         .output_unsigned = true};
      const ValueId bits = b.rescale(b.rescale(x, narrow, spec), narrow, to_unsigned);
      return b.cast(b.rescale(bits, kInt16, {.scales = {g.scale(-2)}, .input_unsigned = true}),
                    kInt32);
    }
    default:
      return b.add(Op::kIntdiv, {x, scalar(kInt32, 1, 9)}, kInt32);
  }
}

// Operands are drawn from all earlier values, so many have several readers or are broadcast.
ValueId region(RandomGraph& g, DType dtype, ValueId (*operation)(RandomGraph&, ValueId, ValueId)) {
  const Shape shape = g.shape(g.random.between(1, 3), 20);
  Shape smaller = shape;
  for (int64_t& extent : smaller) extent = g.random.pick<int64_t>({1, extent});
  std::vector<ValueId> values = {g.constant(dtype, smaller, 999), g.input(dtype, smaller, 999),
                                 g.input(dtype, shape, 999)};
  for (int i = 0; i < 6; ++i) {
    const ValueId other = values[g.random.between(0, std::ssize(values) - 1)];
    values.push_back(g.sometimes_output(operation(g, values.back(), other)));
  }
  return values.back();
}

TEST(Steps, IntegerRegions) {
  expect_kernel("elementwise", 300,
                [](RandomGraph& g) { return region(g, kInt32, integer_operation); });
}

ValueId float_operation(RandomGraph& g, ValueId x, ValueId y) {
  ops::Builder& b = g.builder;
  const DType dtype = b.dtype(x);
  switch (g.random.between(0, 4)) {
    case 0:
      return b.add(g.random.pick({Op::kAdd, Op::kSub, Op::kMaximum, Op::kMinimum}), {x, y}, dtype,
                   {{attr::kNanMode, NanMode::kIgnore}});
    case 1:
      return b.clamp(b.add(Op::kMul, {x, y, b.integer(kInt8, 0)}, dtype), -9, 30);
    case 2:
      return b.add(g.random.pick({Op::kAbs, Op::kCeil, Op::kFloor}), {x}, dtype);
    case 3:
      return b.add(g.random.pick({Op::kReciprocal, Op::kRsqrt}), {b.clamp(x, 0.125, 99)}, dtype);
    default:
      return b.cast(b.cast(x, g.random.pick({kInt8, kInt16, kFloat32})), dtype);
  }
}

TEST(Steps, FloatRegions) {
  expect_kernel("elementwise", 200, [](RandomGraph& g) {
    return region(g, g.random.pick({kFloat16, kBFloat16, kFloat32}), float_operation);
  });
}

}  // namespace
}  // namespace assay
