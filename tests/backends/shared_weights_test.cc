// Plans for other shapes take their packed weights from the model's store, and stay exact.
#include <gtest/gtest.h>

#include "api/model_state.h"
#include "support/random_graph.h"

namespace assay::testing {
namespace {

using graph::ValueId;
using enum DType;

// Two convolutions on images of any size, with the same weights but their own other parameters.
void build(RandomGraph& g) {
  ops::Builder& b = g.builder;
  const bool is_depthwise = g.random.one_in(3);
  const DType dtype = g.random.pick({kInt8, kInt8, kInt16}), sum = dtype == kInt8 ? kInt32 : kInt48;
  const int64_t inputs = g.random.between(1, 40), side = g.random.pick({1, 3, 3, 5});
  const int64_t outputs = is_depthwise ? inputs : g.random.between(1, 40);
  const ValueId x = b.input("x", dtype, {1, kUnknownDimension, kUnknownDimension, inputs});
  const ValueId weights = g.constant(
      kInt8, is_depthwise ? Shape{side, side, inputs, 1} : Shape{outputs, side, side, inputs},
      g.random.pick({20, 128}));
  ValueId bias = g.constant(sum, {outputs}, 999);
  const auto differs = [&] { return g.random.one_in(3) ? 1 : 0; };
  for (int i = 0; i < 2; ++i) {
    if (differs() != 0) bias = g.constant(sum, {outputs}, 999);
    const ValueId sums = b.result(sum), y = b.result(kInt8);
    const int64_t dilation = 1 + differs();
    b.add_unchecked({is_depthwise ? Op::kDepthwiseConv2d : Op::kConv2d,
                     {x, weights, bias, b.integer(dtype, dtype == kInt8 ? 5 + differs() : 0),
                      b.integer(kInt8, differs())},
                     {sums},
                     {{attr::kPad, Shape(4, side / 2 * dilation)},
                      {attr::kStride, Shape{1, 1}},
                      {attr::kDilation, Shape(2, dilation)},
                      {attr::kAccType, sum}}});
    b.add_unchecked({Op::kRescale,
                     {sums, b.integer(kInt16, 20000 + 999 * differs()),
                      b.integer(kInt8, dtype == kInt8 ? 24 : 32), b.integer(sum, 0),
                      b.integer(kInt8, differs() != 0 ? -128 : 0)},
                     {y},
                     {{attr::kRoundingMode, RoundingMode::kSingleRound}}});
    g.output(y);
  }
}

TEST(SharedWeights, EveryShapeGivesTheReferenceBits) {
  for (int seed = 0; seed < 60; ++seed) {
    RandomGraph g(seed);
    build(g);
    const auto source = [&](std::span<const Shape> shapes, WeightStore* store) {
      graph::Graph graph = g.graph;
      Shape& shape = graph.values[graph.main().inputs[0]].type.shape;
      shape = shapes.empty() ? Shape{1, 1, 1, shape[3]} : shapes[0];
      graph.store = store;
      return graph;
    };
    const auto session = [&](Engine engine) {
      return Model(std::make_shared<api::ModelState>("graph", source, Options{.engine = engine}))
          .session();
    };
    Session fast = session(Engine::kFast), reference = session(Engine::kReference);
    const graph::TensorType& type = g.graph.values[g.graph.main().inputs[0]].type;
    for (int run = 0; run < 12; ++run) {
      const Tensor x = random_tensor(
          g.random, type.dtype,
          {1, g.random.pick({1, 2, 3, 12}), g.random.pick({1, 2, 3, 13}), type.shape[3]});
      ASSERT_TRUE(fast.run({x}) == reference.run({x})) << "seed " << seed << ", run " << run;
    }
  }
}

}  // namespace
}  // namespace assay::testing
