// Results worked out by hand from the specification's pseudocode.
#include <cmath>

#include "ops/one_node.h"

namespace assay::testing {
namespace {

using enum DType;

void expect(const OneNode& node, const Values& expected) {
  for (const Engine engine : {Engine::kReference, Engine::kFast}) {
    EXPECT_EQ(values_of(node.run({.engine = engine})), expected) << name_of(node.op);
  }
}

TEST(Values, Convolutions) {
  const Tensor row = i8({1, 2, 3}, {1, 1, 3, 1}), taps = i8({11, 21}, {1, 1, 2, 1});
  // With zero points of 1 the row is 0, 1, 2 and the taps are 10, 20.
  const std::vector<Tensor> operands = {row, taps, i32({100}), i8({1}), i8({1})};
  expect({Op::kConv2d, operands, kInt32, convolution({0, 0, 0, 1})}, {120, 150, 120});
  expect({Op::kConv2d, operands, kInt32, convolution({0, 0, 0, 0}, {1, 1}, {1, 2})}, {140});
  expect({Op::kTransposeConv2d, operands, kInt32, convolution({0, 0, -1, 0}, {1, 2})},
         {100, 110, 120, 120, 140});
  expect({Op::kDepthwiseConv2d,
          {i8({1, 2}, {1, 1, 1, 2}), i8({3, 4, 5, 6}, {1, 1, 2, 2}), i32({0}), i8({0}), i8({0})},
          kInt32,
          convolution()},
         {3, 4, 10, 12});
  graph::Attributes grouped = convolution({0, 0}, {1}, {1});
  grouped.set(attr::kGroups, 2);
  expect({Op::kGroupedConv,
          {i8({1, 2, 3, 4}, {1, 1, 4}), i8({1, 10, 2, 20}, {2, 1, 2}), i32({0}), i8({0}), i8({0})},
          kInt32,
          grouped},
         {21, 86});
  graph::Attributes spread = convolution({1, -1}, {2}, {1});
  spread.set(attr::kGroups, 2);
  expect(
      {Op::kGroupedTransposeConv,
       {i8({1, 2, 3, 4}, {1, 2, 2}), i8({1, 10, 2, 20}, {2, 2, 1}), i32({100}), i8({0}), i8({0})},
       kInt32,
       spread},
      {110, 140, 103, 108, 130, 180, 100, 100});
}

TEST(Values, MatrixProducts) {
  const std::vector<Tensor> operands = {i8({1, 2}, {1, 1, 2}), i8({3, 4, 5, 6}, {1, 2, 2}), i8({0}),
                                        i8({0})};
  expect({Op::kMatmul, operands, kInt32}, {13, 16});
  expect({Op::kMatmulT, operands, kInt32}, {11, 17});
}

TEST(Values, PoolsLeaveOutThePadding) {
  const Tensor row = i8({-3, -2, 7}, {1, 1, 3, 1});
  const graph::Attributes window = pool({1, 2}, {1, 1}, {0, 0, 1, 0});
  expect({Op::kAvgPool2d, {row, i8({0}), i8({0})}, kInt8, window}, {-3, -3, 3});
  expect({Op::kMaxPool2d, {row}, kInt8, window}, {-3, -2, 7});
}

TEST(Values, IntegerArithmetic) {
  expect({Op::kAdd, {i32({1, 2}, {2, 1}), i32({10, 20}, {1, 2})}, kInt32}, {11, 21, 12, 22});
  expect({Op::kMul, {i32({3, -3, 65536}), i32({1, 1, 65536}), i8({0})}, kInt32}, {3, -3, 0});
  expect({Op::kMul, {i32({3, -3}), i32({1}), i8({1})}, kInt32}, {2, -1});
  expect({Op::kIntdiv, {i32({7, -7}), i32({2})}, kInt32}, {3, -3});
  expect({Op::kArithmeticRightShift, {i8({3, -3}), i8({1})}, kInt8, {{attr::kRound, true}}},
         {2, -1});
  expect({Op::kLogicalRightShift, {i8({-128}), i8({1})}, kInt8}, {64});
  expect({Op::kLogicalLeftShift, {i8({3}), i8({7})}, kInt8}, {-128});
  expect({Op::kClz, {i32({0, 1, -1})}, kInt32}, {32, 31, 0});
  expect({Op::kNegate, {i8({-128, 5}), i8({1}), i8({2})}, kInt8}, {127, -2});
}

TEST(Values, RescaleAndCast) {
  const std::vector<Tensor> quarter = {i32({1, -2, 1000}), i32({1 << 30}), i8({32}), i32({0}),
                                       i8({3})};
  expect({Op::kRescale, quarter, kInt8, rescaling()}, {3, 3, 127});
  expect({Op::kRescale, quarter, kInt8, rescaling(true, RoundingMode::kDoubleRound)}, {4, 2, 127});
  expect({Op::kCast, {f32({0.5, 1.5, -2.5, 1e9})}, kInt8}, {0, 2, -2, 127});
  expect({Op::kCast, {i32({300})}, kInt8}, {44});
  expect({Op::kCast, {i8({-1})}, kInt32, {{attr::kInputUnsigned, true}}}, {255});
}

TEST(Values, TablesInterpolate) {
  Values table(513, 0);
  table[256] = 10;
  table[257] = 20;
  expect({Op::kTable, {i16({0, 64}), i16(table)}, kInt32}, {1280, 1920});
}

TEST(Values, ReductionsFollowTheNanMode) {
  const Tensor line = f32({1, NAN, 5, 5});
  expect({Op::kArgmax, {line}, kInt32, along(0)}, {1});
  expect({Op::kArgmax, {line}, kInt32, along(0, NanMode::kIgnore)}, {2});
  expect({Op::kReduceMin, {line}, kFloat32, along(0, NanMode::kIgnore)}, {1});
  expect({Op::kReduceSum, {i32({1, 2, 3, 4}, {2, 2})}, kInt32, along(0)}, {4, 6});
}

TEST(Values, DataMovement) {
  const Tensor square = i8({1, 2, 3, 4}, {2, 2});
  expect({Op::kTranspose, {square}, kInt8, {{attr::kPerms, Shape{1, 0}}}}, {1, 3, 2, 4});
  expect({Op::kReverse, {square}, kInt8, along(1)}, {2, 1, 4, 3});
  expect({Op::kConcat, {square, i8({5, 6}, {2, 1})}, kInt8, along(1)}, {1, 2, 5, 3, 4, 6});
  expect({Op::kPad, {square, shape_of({0, 0, 1, 0}), i8({9})}, kInt8}, {9, 1, 2, 9, 3, 4});
  expect({Op::kSlice, {square, shape_of({0, 1}), shape_of({2, 1})}, kInt8}, {2, 4});
  expect({Op::kTile, {square, shape_of({1, 2})}, kInt8}, {1, 2, 1, 2, 3, 4, 3, 4});
  const Tensor rows = i8({1, 2, 3}, {1, 3, 1});
  expect({Op::kGather, {rows, i32({2, 0}, {1, 2})}, kInt8}, {3, 1});
  expect({Op::kRowGather, {rows, i32({1}, {1, 1}), i32({2})}, kInt8}, {2, 3});
  expect({Op::kScatter, {rows, i32({1}, {1, 1}), i8({9}, {1, 1, 1})}, kInt8}, {1, 9, 3});
}

TEST(Values, Resize) {
  const std::vector<Tensor> operands = {i8({10, 20}, {1, 1, 2, 1}), shape_of({1, 1, 2, 1}),
                                        shape_of({0, 0}), shape_of({0, 0})};
  expect({Op::kResize, operands, kInt32, {{attr::kMode, ResizeMode::kBilinear}}}, {20, 30, 40});
  expect({Op::kResize, operands, kInt8, {{attr::kMode, ResizeMode::kNearest}}}, {10, 20, 20});
}

TEST(Values, APreciseRunDoesNotRound) {
  const OneNode sum{Op::kAdd, {f32({1}), f32({0x1p-30})}, kFloat32};
  expect(sum, {1});
  EXPECT_EQ(sum.run({.floats = Floats::kPrecise}), tensor_of(kFloat64, {1 + 0x1p-30}));
}

}  // namespace
}  // namespace assay::testing
