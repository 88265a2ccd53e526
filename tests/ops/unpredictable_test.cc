// One test for each REQUIRE and LEVEL_CHECK of the specification.
#include <cmath>

#include "ops/one_node.h"

namespace assay::testing {
namespace {

using enum DType;

constexpr double kMax = INT32_MAX, kMin = INT32_MIN;

// Unless it is strict, the fast engine may give any result, as long as it survives.
void expect_require(const OneNode& node, const std::string& words) {
  EXPECT_TRUE(throws<UnpredictableError>(words, [&] { node.run({.engine = Engine::kReference}); }))
      << name_of(node.op);
  EXPECT_TRUE(throws<UnpredictableError>(words, [&] { node.run({.strict = true}); }))
      << name_of(node.op);
  try {
    node.run();
  } catch (const UnpredictableError& error) {
    EXPECT_NE(std::string(error.what()).find(words), std::string::npos) << error.what();
  }
}

void expect_beyond_8k(const OneNode& node, const std::string& words) {
  EXPECT_TRUE(throws<UnpredictableError>("LEVEL_CHECK: " + words, [&] { node.run(); }))
      << name_of(node.op);
  EXPECT_EQ(node.run({.level = Level::kNone}),
            node.run({.engine = Engine::kReference, .level = Level::kNone}));
}

Tensor filled(DType dtype, const Shape& shape, double value) {
  return tensor_of(dtype, Values(graph::element_count(shape), value), shape);
}

TEST(Require, AMessageNamesTheLayerTheRuleAndTheValue) {
  expect_require({Op::kAdd, {i32({kMax}), i32({1})}, kInt32},
                 "layer 0 (ADD 'y'): REQUIRE: a result must fit 32 bits, but 2147483648 overflows");
}

TEST(Require, SumsStayInTheirType) {
  expect_require({Op::kSub, {i32({kMin}), i32({1})}, kInt32}, "-2147483649");
  expect_require({Op::kAbs, {i32({kMin})}, kInt32}, "2147483648");
  expect_require({Op::kNegate, {i32({kMin}), i32({0}), i32({0})}, kInt32}, "2147483648");
  expect_require({Op::kAdd, {tensor_of(kInt64, {0x1p62}), tensor_of(kInt64, {0x1p62})}, kInt64},
                 "64 bits");
  // The total would fit, but a partial sum does not.
  expect_require({Op::kReduceSum, {i32({kMax, 1, -5})}, kInt32, along(0)}, "2147483648");
}

TEST(Require, AccumulatorsDoNotOverflow) {
  const Tensor one = i8({1}, {1, 1, 1, 1}), zero = i8({0});
  for (Op op : {Op::kConv2d, Op::kDepthwiseConv2d, Op::kTransposeConv2d}) {
    expect_require({op, {one, one, i32({kMax}), zero, zero}, kInt32, convolution()}, "32 bits");
  }
  const Tensor voxel = i8({1}, {1, 1, 1, 1, 1});
  expect_require({Op::kConv3d,
                  {voxel, voxel, i32({kMax}), zero, zero},
                  kInt32,
                  convolution(Shape(6, 0), Shape(3, 1), Shape(3, 1))},
                 "32 bits");
  expect_require({Op::kMatmul,
                  {filled(kInt8, {1, 1, 40000}, 127), filled(kInt8, {1, 40000, 1}, 127), i8({-128}),
                   i8({-128})},
                  kInt32},
                 "32 bits");
  const Tensor wide = filled(kInt16, {1, 1, 140000}, -32768);
  expect_require({Op::kMatmulT, {wide, wide, i16({0}), i16({0})}, kInt48}, "48 bits");
  expect_require({Op::kAvgPool2d,
                  {filled(kInt16, {1, 300, 300, 1}, 32767), i16({0}), i16({0})},
                  kInt16,
                  pool({300, 300})},
                 "32 bits");
}

TEST(Require, Division) {
  expect_require({.op = Op::kIntdiv, .operands = {i32({1}), i32({0})}, .output = kInt32, .fed = 2},
                 "must not be 0");
  expect_require({Op::kIntdiv, {i32({kMin}), i32({-1})}, kInt32}, "2147483648");
  expect_require({Op::kIntdiv, {tensor_of(kInt64, {-0x1p63}), tensor_of(kInt64, {-1})}, kInt64},
                 "64 bits");
}

TEST(Require, ShiftsStayBelowTheWidth) {
  for (Op op : {Op::kArithmeticRightShift, Op::kLogicalLeftShift, Op::kLogicalRightShift}) {
    for (const DType dtype : {kInt8, kInt16, kInt32, kInt64}) {
      for (const int amount : {-1, bits_of(dtype)}) {
        expect_require(
            {op, {tensor_of(dtype, {1}), tensor_of(dtype, {1.0 * amount})}, dtype, {}, 2},
            "but is " + std::to_string(amount));
      }
    }
  }
}

TEST(Require, Mul) {
  expect_require({Op::kMul, {i32({1}), i32({1}), i8({64})}, kInt32}, "0 to 63");
  expect_require({Op::kMul, {i32({1}), i32({1}), i8({-1})}, kInt32}, "0 to 63");
  expect_require({Op::kMul, {i16({1}), i16({1}), i8({1})}, kInt32}, "only int32");
  expect_require({Op::kMul, {f32({1}), f32({1}), i8({1})}, kFloat32}, "only int32");
  expect_require({Op::kMul, {i32({kMax}), i32({4}), i8({1})}, kInt32}, "32 bits");
}

TEST(Require, FloatDomains) {
  for (const Values& pair : {Values{-1, 2}, Values{0, 0}, Values{NAN, 1}, Values{2, INFINITY}}) {
    expect_require({Op::kPow, {f32({pair[0]}), f32({pair[1]})}, kFloat32}, "must be finite");
  }
  expect_require({Op::kCast, {f32({NAN})}, kInt32}, "NaN");
}

TEST(Require, Rescale) {
  const auto rescale = [](double value, double multiplier, double shift) {
    return OneNode{Op::kRescale,
                   {i32({value}), i32({multiplier}), i8({shift}), i32({0}), i8({0})},
                   kInt8,
                   rescaling()};
  };
  expect_require(rescale(1, -1, 30), "they are -1 and 30");
  expect_require(rescale(0, 1, 1), "2 to 62");
  expect_require(rescale(0, 1, 63), "2 to 62");
  expect_require(rescale(512, 1, 10), "-512 to 511");
  expect_require(rescale(-513, 1, 10), "-512 to 511");
  EXPECT_EQ(values_of(rescale(-512, 2, 10).run({.engine = Engine::kReference})), Values{-1});
  expect_require(
      {Op::kRescale, {i32({kMax}), i16({8}), i8({2}), i32({0}), i8({0})}, kInt8, rescaling(false)},
      "32 bits");
  expect_require(
      {Op::kRescale, {i32({kMax}), i16({4}), i8({2}), i32({0}), i8({1})}, kInt8, rescaling(false)},
      "32 bits");
}

TEST(Require, Table) {
  expect_require({Op::kTable, {i8({127}), i8({1, 2})}, kInt8}, "256 entries");
  Values steep(513, -32768);
  steep[257] = 32767;
  expect_require({Op::kTable, {i16({0}), i16(steep)}, kInt32}, "slope");
}

TEST(Require, Indices) {
  const Tensor rows = i8({1, 2, 3}, {1, 3, 1}), updates = i8({8, 9}, {1, 2, 1});
  for (const double index : {-1.0, 3.0, kMax, kMin}) {
    const Tensor indices = i32({0, index}, {1, 2});
    expect_require({Op::kGather, {rows, indices}, kInt8, {}, 2}, "0 to 2");
    expect_require({Op::kScatter, {rows, indices, updates}, kInt8, {}, 3}, "0 to 2");
  }
  expect_require({Op::kRowGather, {rows, i32({2}, {1, 1}), i32({2})}, kInt8, {}, 2}, "0 to 1");
  expect_require({Op::kScatter, {rows, i32({1, 1}, {1, 2}), updates}, kInt8, {}, 3}, "repeated");
}

TEST(Require, Shapes) {
  const auto on_shapes = [](Op op, std::vector<Tensor> operands) {
    return OneNode{.op = op, .operands = std::move(operands), .output = kShape, .fed = 0};
  };
  for (Op op : {Op::kDivCeilShape, Op::kDivFloorShape, Op::kModShape}) {
    expect_require(on_shapes(op, {shape_of({1}), shape_of({0})}), "divisor");
    expect_require(on_shapes(op, {shape_of({-1}), shape_of({1})}), "dividend");
  }
  expect_require(on_shapes(Op::kExp2Shape, {shape_of({31})}), "0 to 30");
  expect_require(on_shapes(Op::kExp2Shape, {shape_of({-1})}), "0 to 30");
  expect_require(on_shapes(Op::kLog2CeilShape, {shape_of({0})}), "at least 1");
  expect_require(on_shapes(Op::kLog2FloorShape, {shape_of({0})}), "at least 1");
  expect_require(on_shapes(Op::kAddShape, {shape_of({0x1p62}), shape_of({0x1p62})}), "64 bits");
  expect_require({Op::kIdentity, {Tensor(kInt8, {2, 0})}, kInt8}, "at least 1");
  expect_beyond_8k(on_shapes(Op::kMaxShape, {shape_of(Values(17, 1)), shape_of(Values(17, 2))}),
                   "the length of a shape");
}

TEST(LevelCheck, RanksAndLists) {
  expect_beyond_8k({Op::kAbs, {filled(kInt32, Shape(7, 1), -1)}, kInt32},
                   "the rank must be at most 6, but is 7");
  expect_beyond_8k({Op::kConcat, std::vector(65, i8({1})), kInt8, along(0)},
                   "the length of a tensor list");
  EXPECT_EQ((OneNode{Op::kConcat, std::vector(64, i8({1})), kInt8, along(0)}.run().size()), 64);
}

TEST(LevelCheck, Windows) {
  const Tensor one = i8({1}, {1, 1, 1, 1}), row = filled(kInt8, {1, 1, 8193, 1}, 1), zero = i8({0});
  const std::vector<Tensor> pointwise = {one, one, i32({0}), zero, zero};
  for (Op op : {Op::kConv2d, Op::kDepthwiseConv2d, Op::kTransposeConv2d}) {
    expect_beyond_8k({op, pointwise, kInt32, convolution({0, 0, 0, 0}, {8193, 1})}, "stride");
    expect_beyond_8k({op, pointwise, kInt32, convolution({0, 8193, 0, 0})},
                     op == Op::kTransposeConv2d ? "out_pad" : "pad");
  }
  expect_beyond_8k({Op::kConv2d, {row, row, i32({0}), zero, zero}, kInt32, convolution()},
                   "the kernel size");
  expect_beyond_8k({Op::kConv2d, pointwise, kInt32, convolution({0, 0, 0, 0}, {1, 1}, {1, 8193})},
                   "the kernel size");
  expect_beyond_8k({Op::kMaxPool2d, {row}, kInt8, pool({1, 8193})}, "the kernel size");
  expect_beyond_8k({Op::kAvgPool2d, {one, zero, zero}, kInt8, pool({1, 1}, {1, 8193})}, "stride");
  expect_beyond_8k({Op::kResize,
                    {one, shape_of({257, 1, 1, 1}), shape_of({0, 0}), shape_of({0, 0})},
                    kInt8,
                    {{attr::kMode, ResizeMode::kNearest}}},
                   "scale");
}

TEST(LevelCheck, Sizes) {
  const auto tile = [](const Tensor& one, const Values& multiples) {
    OneNode{Op::kTile, {one, shape_of(multiples)}, one.dtype()}.run();
  };
  EXPECT_TRUE(throws<UnpredictableError>("a dimension", [&] { tile(i8({1}), {0x1p31}); }));
  EXPECT_TRUE(
      throws<UnpredictableError>("in bytes", [&] { tile(i32({1}, {1, 1}), {0x1p15, 0x1p15}); }));
}

}  // namespace
}  // namespace assay::testing
