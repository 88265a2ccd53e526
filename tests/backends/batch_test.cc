// A batch whose images stay apart runs image by image, and any batch gives the reference's bits.
#include <gtest/gtest.h>

#include "backends/both_engines.h"
#include "passes/passes.h"

namespace assay {
namespace {

using graph::ValueId;
using testing::RandomGraph;
using enum DType;

// All axes have one length, so that no operator is told apart by its shapes alone.
constexpr int64_t kSide = 4;

ValueId convolve(RandomGraph& g, ValueId x) {
  ops::Builder& b = g.builder;
  const ValueId zero = b.integer(kInt8, 0);
  const Shape shape = {kSide, 1, 1, kSide};
  const ValueId weights = g.random.one_in(12) ? g.input(kInt8, shape) : g.constant(kInt8, shape);
  const ValueId sums =
      b.add(Op::kConv2d, {x, weights, g.constant(kInt32, {kSide}, 999), zero, zero}, kInt32,
            {{attr::kPad, Shape(4, 0)},
             {attr::kStride, Shape(2, 1)},
             {attr::kDilation, Shape(2, 1)},
             {attr::kAccType, kInt32}});
  return g.rescale(sums, kInt8, -7);
}

// Keeps the shape, and at times mixes the images.
ValueId rearrange(RandomGraph& g, ValueId x) {
  ops::Builder& b = g.builder;
  const Shape shape = b.shape(x);
  const int64_t axis = g.random.between(0, 3);
  const auto add = [&](ValueId other) {
    return b.cast(b.add(Op::kAdd, {b.cast(x, kInt32), b.cast(other, kInt32)}, kInt32), kInt8);
  };
  Shape part = shape, start(4, 0);
  part[axis] = 2;
  start[axis] = 2;
  switch (g.random.between(0, 6)) {
    case 0:
      return b.transpose(x, g.permutation(4));
    case 1:
      return b.add(Op::kReverse, {x}, kInt8, {{attr::kAxis, axis}});
    case 2:
      return add(b.add(Op::kReduceMax, {x}, kInt8,
                       {{attr::kAxis, axis}, {attr::kNanMode, NanMode::kPropagate}}));
    case 3:
      return add(g.constant(kInt8, {g.random.pick<int64_t>({1, 1, kSide}), 1, 1, kSide}));
    case 4: {
      const ValueId other =
          g.random.one_in(3) ? g.constant(kInt8, part) : b.slice(x, Shape(4, 0), part);
      return b.add(Op::kConcat, {b.slice(x, start, part), other}, kInt8, {{attr::kAxis, axis}});
    }
    case 5: {
      const int64_t rows = g.random.pick({2, 4, 8, 16});
      return b.reshape(
          b.add(Op::kReverse, {b.reshape(x, {rows, 256 / rows})}, kInt8, {{attr::kAxis, axis % 2}}),
          shape);
    }
    default: {
      const ValueId zero = b.integer(kInt8, 0), left = b.reshape(x, {16, kSide, kSide});
      const ValueId right =
          g.random.one_in(2) ? left : g.constant(kInt8, {g.random.pick({1, 16}), kSide, kSide});
      return b.reshape(g.rescale(b.add(Op::kMatmul, {left, right, zero, zero}, kInt32), kInt8, -7),
                       shape);
    }
  }
}

TEST(Batches, GiveTheSameBitsWhetherOrNotTheyAreSplit) {
  constexpr int kSeeds = 300;
  int split = 0;
  testing::expect_engines_agree(kSeeds, [&](RandomGraph& g) {
    const ValueId x = g.sometimes_output(convolve(g, g.input(kInt8, Shape(4, kSide))));
    const ValueId y = convolve(g, rearrange(g, g.sometimes_output(rearrange(g, x))));
    if (passes::take_one_image(g.graph)) ++split;
    return y;
  });
  EXPECT_GT(split, kSeeds / 5);
  EXPECT_LT(split, kSeeds * 4 / 5);
}

TEST(Batches, TakeTheArenaOfOneImage) {
  const auto arena_bytes = [](int64_t images) {
    RandomGraph g(1);
    g.output(convolve(g, convolve(g, g.input(kInt8, {images, 9, 9, kSide}))));
    const std::vector<TensorView> inputs(g.inputs.begin(), g.inputs.end());
    return api::model_of("graph", g.graph, {}).session().profile(inputs).arena_bytes;
  };
  EXPECT_EQ(arena_bytes(10), arena_bytes(1));
}

}  // namespace
}  // namespace assay
