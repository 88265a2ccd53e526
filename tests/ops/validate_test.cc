#include "ops/validate.h"

#include "ops/one_node.h"

namespace assay::testing {
namespace {

using enum DType;
using graph::ValueId;

void expect_error(const OneNode& node, const std::string& words) {
  EXPECT_TRUE(throws<GraphError>(words, [&] { node.run(); }));
}

TEST(ErrorIf, AMessageNamesTheLayerTheRuleAndTheValues) {
  expect_error({Op::kAdd, {i32({1, 2}), i32({1, 2, 3})}, kInt32},
               "layer 0 (ADD 'y'): ERROR_IF: dimensions must be equal or 1 to broadcast, but the "
               "shapes are [2] and [3]");
  expect_error({Op::kAdd, {i32({1})}, kInt32},
               "the inputs must be (input1, input2), but there are 1");
  expect_error({Op::kAdd, {i32({1}), i8({1})}, kInt32},
               "input2 must have type int32, but has int8");
  expect_error({Op::kAdd, {i8({1}), i8({1})}, kInt8}, "does not take these types: input1 int8");
  expect_error({Op::kReverse, {i8({1})}, kInt8, along(1)}, "below the rank, 1, but is 1");
  expect_error({Op::kMaxPool2d, {i8({1, 2}, {1, 1, 2, 1})}, kInt8, pool({1, 1}, {1, 2})},
               "stride 2 must divide");
}

TEST(ErrorIf, ARuleOnAValueHoldsWhenItArrivesAtRunTime) {
  expect_error({Op::kNegate, {i16({1}), i16({0}), i16({3})}, kInt16, {}, 3},
               "output_zp is the int16 3");
}

TEST(Validate, OrdersNodesAndRefusesCycles) {
  graph::Graph graph;
  ops::Builder builder(graph);
  const ValueId x = builder.input("x", kInt32, {1});
  const ValueId a = builder.result(kInt32), b = builder.result(kInt32);
  builder.add_unchecked({Op::kAbs, {a}, {b}});
  builder.add_unchecked({Op::kClz, {x}, {a}});
  graph::Graph cyclic = graph, twice = graph;
  ops::validate(graph);
  EXPECT_EQ(graph.main().nodes[0].op, Op::kClz);

  cyclic.main().nodes[1].inputs = {b};
  EXPECT_TRUE(throws<GraphError>("cycle", [&] { ops::validate(cyclic); }));
  twice.main().nodes[1].outputs = {b};
  EXPECT_TRUE(throws<GraphError>("already has a source", [&] { ops::validate(twice); }));
}

// Each subgraph but the last branches into the next one.
graph::Graph nested(int depth) {
  graph::Graph graph;
  graph.subgraphs.resize(depth + 1);
  for (int i = 0; i <= depth; ++i) {
    ops::Builder builder(graph, i);
    const ValueId x = builder.input("x", kBool, {}), y = i < depth ? builder.result(kBool) : x;
    if (i < depth) builder.add_unchecked({Op::kCondIf, {x, x}, {y}, {}, {i + 1, i + 1}});
    builder.output("y", y);
  }
  return graph;
}

TEST(Validate, BoundsNesting) {
  EXPECT_EQ(api::model_of("", nested(6)).outputs().size(), 1);
  EXPECT_TRUE(throws<UnpredictableError>("nesting", [] { api::model_of("", nested(7)); }));
  EXPECT_EQ(api::model_of("", nested(7), {.level = Level::kNone}).outputs().size(), 1);
  EXPECT_TRUE(
      throws<LimitError>("nest", [] { api::model_of("", nested(300), {.level = Level::kNone}); }));
  graph::Graph recursive = nested(2);
  recursive.subgraphs[1].nodes[0].subgraphs = {1, 1};
  EXPECT_TRUE(throws<GraphError>("calls itself", [&] { ops::validate(recursive); }));
}

TEST(Validate, ReportsWhatAGraphNeeds) {
  graph::Graph graph;
  ops::Builder builder(graph);
  const ValueId x = builder.input("x", kInt8, {4});
  builder.add(Op::kArgmax, {builder.rescale(x, kInt8, {.rounding = Rounding::kDouble})}, kInt64,
              along(0));
  EXPECT_EQ(ops::validate(graph).needs,
            (std::set<std::string, std::less<>>{"1.1", "EXT-DOUBLEROUND", "EXT-INT64", "PRO-INT"}));
}

}  // namespace
}  // namespace assay::testing
