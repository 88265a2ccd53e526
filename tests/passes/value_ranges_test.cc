#include "passes/value_ranges.h"

#include <gtest/gtest.h>

#include "ops/validate.h"
#include "support/integer_chain.h"
#include "support/tensors.h"

namespace assay::passes {
namespace {

using namespace testing;
using graph::ValueId;
using enum DType;

std::pair<int64_t, int64_t> ends(const graph::Graph& graph, ValueId value) {
  const ops::Interval range = ValueRanges(graph).of(value);
  return {static_cast<int64_t>(range.lowest), static_cast<int64_t>(range.highest)};
}

TEST(ValueRanges, HoldEveryValueAndProveOnlyWhatNeverFails) {
  int proven = 0, failed = 0;
  for (int seed = 0; seed < 5000; ++seed) {
    RandomGraph g(seed);
    add_integer_chain(g);
    g.graph.tosa_rules = !g.random.one_in(4);
    const ValueRanges ranges(g.graph);
    graph::Graph run = g.graph;
    for (size_t i = 0; i < g.inputs.size(); ++i) {
      run.values[run.main().inputs[i]].data = Bytes::copy_of(g.inputs[i].bytes());
    }
    for (size_t index = 0; index < run.main().nodes.size(); ++index) {
      const graph::Node& node = run.main().nodes[index];
      try {
        ops::evaluate(run, node);
      } catch (const UnpredictableError& error) {
        ASSERT_FALSE(ranges.is_proven(0, index)) << "seed " << seed << ": " << error.what();
        ++failed;
        break;
      }
      proven += ranges.is_proven(0, index) ? 1 : 0;
      const graph::Value& value = run.values[node.outputs[0]];
      const ops::Operand result(value.type, value.data.data());
      for (int64_t i = 0; i < result.size(); ++i) {
        ASSERT_TRUE(ranges.of(node.outputs[0]).contains(result.integer(i)))
            << "seed " << seed << ": " << name_of(node.op);
      }
    }
  }
  EXPECT_GT(proven, 10'000);
  EXPECT_GT(failed, 500);
}

TEST(ValueRanges, FollowFromWeightsAndClamps) {
  RandomGraph g(1);
  ops::Builder& b = g.builder;
  const ValueId x = b.clamp(g.input(kInt8, {1, 1, 1, 3}), -10, 100);
  const ValueId weights = b.constant(tensor_of(kInt8, {2, -3, 1, -1, 0, -4}, {2, 1, 1, 3}));
  graph::Attributes attributes = ops::pointwise_window();
  attributes.set(attr::kAccType, kInt32);
  const ValueId sums = b.add(Op::kConv2d,
                             {x, weights, b.constant(tensor_of(kInt32, {1000, -7})),
                              b.integer(kInt8, 5), b.integer(kInt8, 0)},
                             kInt32, attributes);
  const ValueId halves = b.rescale(sums, kInt16, {.scales = {{1 << 30, 31}}});
  // The inputs are -15 to 95. Channel 0 reaches 1000 + 3 * 95 + 3 * 15, and channel 1 -7 - 5 * 95.
  EXPECT_EQ(ends(g.graph, sums), (std::pair<int64_t, int64_t>(-482, 1330)));
  EXPECT_EQ(ends(g.graph, halves), (std::pair<int64_t, int64_t>(-241, 665)));
}

}  // namespace
}  // namespace assay::passes
