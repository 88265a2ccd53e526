// Whose integers a layer gives. The expected values are worked out from the oracles' formulas.
#include <fmt/ranges.h>

#include "formats/tflite/models.h"

namespace assay::formats::tflite {
namespace {

using enum Arithmetic;
using enum DType;

std::string warnings(const Model& model, Arithmetic arithmetic = kTflm) {
  return fmt::format("{}", fmt::join(lower(model, {.arithmetic = arithmetic}).warnings, "\n"));
}

TEST(TfliteRounding, EachArithmeticRoundsAQuarterItsOwnWay) {
  const Model model = one_layer("FULLY_CONNECTED", {int8({4, 1}, 1), holding(int8({1, 1}, 1), {1})},
                                int8({4, 1}, 4));
  const Integers x = {1, -2, 2, -6};
  EXPECT_EQ(run(model, {x}, kTflm), (Integers{1, -1, 1, -2}));
  EXPECT_EQ(run(model, {x}, kLitert), (Integers{0, -1, 1, -2}));
  EXPECT_EQ(run(model, {x}, kSingleRounding), (Integers{0, 0, 1, -1}));
  EXPECT_EQ(warnings(model), "");
}

// With TFLITE_SINGLE_ROUNDING a product with 2^-k is (x + 2^(k-1)) >> k.
TEST(TfliteRounding, SingleRoundingReachesEveryKindOfLayer) {
  const Shape shape = {1, 1, 4, 1};
  const Tensor x = int8(shape, 1), y = int8(shape, 4), one = holding(int8({1, 1, 1, 1}, 1), {1});
  for (const Model& model :
       {one_layer("CONV_2D", {x, one}, y), one_layer("DEPTHWISE_CONV_2D", {x, one}, y),
        one_layer("TRANSPOSE_CONV", {list(shape), one, x}, y),
        one_layer("BATCH_MATMUL", {x, one}, y), one_layer("MUL", {x, one}, y),
        one_layer("QUANTIZE", {x}, y), one_layer("PRELU", {x, one}, y),
        one_layer("LEAKY_RELU", {x}, y, {{"alpha", 1.0}}), one_layer("SUM", {x, list({3})}, y)}) {
    SCOPED_TRACE(model.subgraphs[0].operators[0].name);
    EXPECT_EQ(run(model, {{1, -2, 2, -6}}, kTflm), (Integers{1, -1, 1, -2}));
    EXPECT_EQ(run(model, {{1, -2, 2, -6}}, kSingleRounding), (Integers{0, 0, 1, -1}));
  }
  // A sum has so many fraction bits that only its ties differ.
  const Tensor zero = holding(int8({1}, 1), {0});
  EXPECT_EQ(run(one_layer("ADD", {x, zero}, y), {{1, -2, 2, -6}}, kTflm), (Integers{0, -1, 1, -2}));
  EXPECT_EQ(run(one_layer("ADD", {x, zero}, y), {{1, -2, 2, -6}}, kSingleRounding),
            (Integers{0, 0, 1, -1}));
}

TEST(TfliteRounding, SingleRoundingTakesTheTiesOfAResizeUp) {
  for (const DType dtype : {kInt8, kInt16}) {
    const Model model =
        one_layer("RESIZE_BILINEAR", {quantized(dtype, {1, 1, 2, 1}, 1), list({1, 3})},
                  quantized(dtype, {1, 1, 3, 1}, 1), {{"align_corners", true}});
    EXPECT_EQ(run(model, {{-1, -2}}, kTflm), (Integers{-1, -2, -2}));
    EXPECT_EQ(run(model, {{-1, -2}}, kSingleRounding), (Integers{-1, -1, -2}));
  }
}

TEST(TfliteRounding, AnAverageRoundsTheStoredValuesAwayFromZero) {
  const Fields window = {{"filter_height", 2}, {"filter_width", 2}, {"padding", 1}};
  const auto pool = [&](DType dtype, int64_t zero_point) {
    return one_layer("AVERAGE_POOL_2D", {quantized(dtype, {1, 2, 2, 1}, 1, zero_point)},
                     quantized(dtype, {1, 1, 1, 1}, 1, zero_point), window);
  };
  EXPECT_EQ(run(pool(kInt8, -128), {{-1, -1, 0, 0}}), Integers{-1});
  EXPECT_EQ(run(pool(kUint8, 200), {{1, 1, 0, 0}}), Integers{1});
  EXPECT_TRUE(mentions(warnings(pool(kUint8, 0)),
                       "AVERAGE_POOL_2D (layer 0): TFLite Micro has no result for uint8"));
}

TEST(TfliteRounding, AHugeWindowIsAveragedExactly) {
  constexpr int64_t kCells = 133 * 133, kSum = 579606618;
  Integers x(kCells, kSum / kCells);
  for (int64_t i = 0; i < kSum % kCells; ++i) ++x[i];
  const Model model = one_layer("AVERAGE_POOL_2D", {quantized(kInt16, {1, 133, 133, 1}, 1)},
                                quantized(kInt16, {1, 1, 1, 1}, 1),
                                {{"filter_height", 133}, {"filter_width", 133}, {"padding", 1}});
  EXPECT_EQ(run(model, {x}), Integers{32766});
}

TEST(TfliteFaults, ATinyQuotientIsRoundedFromFloat64) {
  const Model model = one_layer("DIV", {int8({5}, 0.05F), int8({5}, 0.05F)}, int8({5}, 0.2F));
  EXPECT_EQ(run(model, {{0, 1, 100, 7, -7}, {100, 100, 10, 0, 0}}),
            (Integers{0, 0, 50, 127, -128}));
  EXPECT_TRUE(mentions(warnings(model), "float64"));
}

TEST(TfliteFaults, AddNAndCumsumSubtractTheZeroPointOnceTooOften) {
  const Tensor x = int8({2}, 1, 3), y = int8({2}, 1);
  const Model add = one_layer("ADD_N", {x, x}, y), cumsum = one_layer("CUMSUM", {x, list({0})}, y);
  EXPECT_EQ(run(add, {{13, 3}, {23, 3}}), (Integers{27, -3}));
  EXPECT_EQ(run(cumsum, {{13, 23}}), (Integers{7, 27}));
  for (const Model& model : {add, cumsum}) EXPECT_TRUE(mentions(warnings(model), "once too often"));
  EXPECT_TRUE(mentions(warnings(add, kLitert), "LiteRT has no result for int8"));
}

TEST(TfliteFaults, ALongCumsumWraps) {
  const Model model = one_layer("CUMSUM", {int8({64}, 1), list({0})}, int8({64}, 64));
  const Integers sums = run(model, {Integers(64, 64)});
  EXPECT_EQ(sums[62], 63);
  EXPECT_EQ(sums[63], -64);
  EXPECT_TRUE(mentions(warnings(model), "overflows"));
}

TEST(TfliteFaults, SpaceToBatchPadsWithTheZeroPoint) {
  const Model model = one_layer(
      "SPACE_TO_BATCH_ND", {int8({1, 3, 1}, 1, 9), list({2}), list({1, 0})}, int8({2, 2, 1}, 1, 9));
  EXPECT_EQ(run(model, {{1, 2, 3}}), (Integers{9, 2, 1, 3}));
  EXPECT_TRUE(mentions(warnings(model), "Assay gives LiteRT's"));
}

TEST(TfliteFaults, Int16WithANarrowBiasOrNarrowWeights) {
  const Shape shape = {1, 1, 2, 1};
  const Tensor x = quantized(kInt16, shape, 1), y = quantized(kInt16, shape, 4), bias = list({1});
  const Tensor one = holding(int8({1, 1, 1, 1}, 1), {1}),
               nibble = holding(quantized(kInt4, {1, 1, 1, 1}, 1), {1});
  const Model transposed = one_layer("TRANSPOSE_CONV", {list(shape), one, x, bias}, y);
  EXPECT_EQ(run(transposed, {{0, -3}}), (Integers{1, -1}));
  EXPECT_TRUE(mentions(warnings(transposed), "Assay gives LiteRT's"));
  for (const Model& model :
       {one_layer("DEPTHWISE_CONV_2D", {x, one, bias}, y),
        one_layer("DEPTHWISE_CONV_2D", {x, nibble, holding(plain(kInt64, {1}), {1})}, y)}) {
    EXPECT_EQ(run(model, {{0, -3}}), (Integers{0, -1}));
    EXPECT_TRUE(mentions(warnings(model), "float64"));
  }
}

TEST(TfliteFaults, OnlyLitertRescalesARelu6) {
  const Model model = one_layer("RELU6", {int8({3}, 0.5F)}, int8({3}, 0.25F, -10));
  EXPECT_EQ(run(model, {{-5, 4, 50}}, kTflm), (Integers{0, 4, 12}));
  EXPECT_EQ(run(model, {{-5, 4, 50}}, kLitert), (Integers{-10, -2, 14}));
  EXPECT_TRUE(mentions(warnings(model), "inaccurate"));
  EXPECT_EQ(warnings(model, kLitert), "");
}

TEST(TfliteFaults, NegIgnoresTheQuantization) {
  const Model model = one_layer("NEG", {int8({2}, 1, 5)}, int8({2}, 2, 5));
  EXPECT_EQ(run(model, {{7, -128}}), (Integers{-7, -128}));
  EXPECT_TRUE(mentions(warnings(model), "LiteRT negates the stored values"));
}

TEST(TfliteFaults, ComparisonsKeepEightFractionBits) {
  for (const DType dtype : {kInt8, kInt16}) {
    const Tensor x = quantized(dtype, {2}, 1.0F / 4096);
    const Model model = one_layer("NOT_EQUAL", {x, x}, plain(kBool, {2}));
    EXPECT_EQ(run(model, {{17, 32}, {16, 16}}), (Integers{0, 1}));
    EXPECT_TRUE(mentions(warnings(model), "neighbouring values as equal"));
  }
}

TEST(TfliteFaults, Int16IsOrderedByItsStoredValues) {
  const Model model = one_layer(
      "GREATER", {quantized(kInt16, {1}, 0.01F), quantized(kInt16, {1}, 0.5F)}, plain(kBool, {1}));
  EXPECT_EQ(run(model, {{3}, {2}}), Integers{1});
  EXPECT_TRUE(mentions(warnings(model), "whatever its scales"));
}

TEST(TfliteFaults, ComparisonsAtLargeScalesAreExact) {
  const Model model = one_layer("LESS", {int8({3}, 1.5F), int8({3}, 2.5F, 1)}, plain(kBool, {3}));
  EXPECT_EQ(run(model, {{4, 5, 6}, {4, 4, 4}}), (Integers{1, 0, 0}));
  EXPECT_TRUE(mentions(warnings(model), "float64"));
}

TEST(TfliteFaults, SvdfWithInt8StateIsAlwaysTflms) {
  Tensor state = int8({1, 2}, 1, 3);
  state.is_variable = true;
  const Model model = one_layer("SVDF",
                                {int8({1, 1}, 1), holding(int8({1, 1}, 1), {2}),
                                 holding(int8({1, 2}, 1), {5, -1}), list({1}), state},
                                int8({1, 1}, 1), {{"rank", 1}, {"fused_activation_function", 1}});
  EXPECT_EQ(run(model, {{10}}, kLitert), Integers{-19});
  EXPECT_TRUE(mentions(warnings(model, kLitert), "Assay gives TFLite Micro's"));
}

TEST(TfliteFaults, ASoftmaxOfManyEqualLogitsIsRoundedFromFloat64) {
  for (const int64_t count : {513, 1000, 5000, 9000}) {
    const Model model = one_layer("SOFTMAX", {int8({1, count}, 0.1F)},
                                  int8({1, count}, 1.0F / 256, -128), {{"beta", 1.0}});
    EXPECT_EQ(run(model, {Integers(count, 7)}), Integers(count, -128));
    EXPECT_TRUE(mentions(warnings(model), "float64"));
  }
}

TEST(TfliteFaults, AnAddWithATinyOutputScaleIsRoundedFromFloat64) {
  const Model model =
      one_layer("ADD", {int8({4}, 1), int8({4}, 1 + 0x1p-20F)}, int8({4}, 0x1p-22F, 3));
  EXPECT_EQ(run(model, {{-5, 9, 1, -1}, {5, -9, 0, 0}}), (Integers{23, -33, 127, -128}));
  EXPECT_TRUE(mentions(warnings(model), "float64"));
}

}  // namespace
}  // namespace assay::formats::tflite
