// For each mode, a result just inside its bound passes and one just outside fails.
#include "cases/compliance.h"

#include <gtest/gtest.h>

#include <cmath>

#include "assay/error.h"
#include "graph/fit.h"

namespace assay::cases {
namespace {

using Numbers = std::vector<double>;

// One unit in the last place of a float32 from 1 to 2.
constexpr double kUlp = 0x1p-23;

Tensor tensor_of(DType dtype, const Numbers& numbers) {
  const Shape shape = {std::ssize(numbers)};
  return graph::convert({DType::kFloat64, shape, numbers.data()}, dtype);
}

struct Judge {
  Compliance rule;
  Numbers reference;
  Numbers bounds;
  DType dtype = DType::kFloat32;

  Mismatch check(const Numbers& numbers) const {
    const DType wide = is_float(dtype) ? DType::kFloat64 : dtype;
    const Tensor result = tensor_of(dtype, numbers);
    Evidence evidence{result, tensor_of(wide, reference)};
    if (!bounds.empty()) evidence.bounds = tensor_of(wide, bounds);
    return check_compliance(rule, evidence);
  }

  bool passes(double value) const { return !check(Numbers(reference.size(), value)); }

  void expect_edge(double inside, double outside) const {
    EXPECT_TRUE(passes(inside)) << rule.mode << " " << inside;
    EXPECT_FALSE(passes(outside)) << rule.mode << " " << outside;
  }
};

TEST(Compliance, ExactAllowsOnlySignedZerosNansAndFlushing) {
  Judge{{"EXACT"}, {7}, {}, DType::kInt8}.expect_edge(7, 8);
  Judge{{"EXACT"}, {1}}.expect_edge(1, 1 + kUlp);
  Judge{{"EXACT"}, {0}}.expect_edge(-0.0, 0x1p-149);
  Judge{{"EXACT"}, {NAN}}.expect_edge(NAN, INFINITY);
  Judge{{"EXACT"}, {INFINITY}}.expect_edge(INFINITY, NAN);
  Judge{{"EXACT"}, {0x1p-127}}.expect_edge(0, 0x1p-128);
  Judge{{"EXACT"}, {0x1p-126}}.expect_edge(0x1p-126, 0);
  Judge{{"EXACT"}, {0x1p-9}, {}, DType::kFloat8E4M3}.expect_edge(0x1p-9, 0);
}

TEST(Compliance, UlpHasItsOwnLimitTowardsZero) {
  const Judge judge{{"ULP", {{"ulp", 1}, {"ulp_lower", 2}}}, {-1.5}};
  judge.expect_edge(-1.5 - kUlp, -1.5 - 2 * kUlp);
  judge.expect_edge(-1.5 + 2 * kUlp, -1.5 + 3 * kUlp);
}

TEST(Compliance, UlpAdmitsOverflowOnlyWhereTheRangeEnds) {
  const Compliance half_ulp{"ULP", {{"ulp", 0.5}}};
  EXPECT_TRUE((Judge{half_ulp, {65490}, {}, DType::kFloat16}.passes(INFINITY)));
  EXPECT_FALSE((Judge{half_ulp, {65488}, {}, DType::kFloat16}.passes(INFINITY)));
  Judge{half_ulp, {1e6}, {}, DType::kFloat16}.expect_edge(INFINITY, 65504);
  Judge{half_ulp, {1e6}, {}, DType::kFloat8E4M3}.expect_edge(NAN, 448);
  Judge{half_ulp, {1e6}, {}, DType::kFloat4E2M1}.expect_edge(6, 4);
}

TEST(Compliance, AbsoluteError) {
  Judge{{"ABS_ERROR", {{"base_bound", 3}}}, {1}, {2}}.expect_edge(1 + 5 * kUlp, 1 + 6 * kUlp);
  Judge{{"ABS_ERROR", {{"lower_bound", 0.5}}}, {0}, {5}}.expect_edge(kUlp / 2,
                                                                     kUlp / 2 * (1 + kUlp));
  // 2^-11.5 is 2896.3 of these ulps.
  const Compliance cosine{"ABS_ERROR",
                          {{"base_bound", 1}, {"bound_as_magnitude", 1}, {"normal_divisor", 2}}};
  Judge{cosine, {1}, {1}}.expect_edge(1 + 2896 * kUlp, 1 + 2897 * kUlp);
  Judge{{"ABS_ERROR", {{"max_compare", 0.25}}}, {1}, {1}}.expect_edge(1.25, 1.25 + kUlp);
}

TEST(Compliance, Precomputed) { Judge{{"PRECOMPUTED"}, {1}, {0.5}}.expect_edge(1.5, 1.5 + kUlp); }

TEST(Compliance, MaxRelativeTakesTheWiderOfItsTwoBounds) {
  const Compliance rule{"MAX_RELATIVE", {{"max", 64}, {"scale", 0x1p-7}, {"ulp_bound", 20}}};
  Judge{rule, {1}}.expect_edge(1.5, 1.5 + kUlp);
  Judge{rule, {1}, {}, DType::kBFloat16}.expect_edge(11, 11.0625);
  Judge{rule, {0}, {}, DType::kFloat8E4M3}.expect_edge(0.5625, 0.625);
  Judge{{"RELATIVE", rule.parameters}, {1}, {}, DType::kBFloat16}.expect_edge(1.5, 1.5078125);
}

TEST(Compliance, ProductGrowsWithItsFactors) {
  const Compliance rule{"REDUCE_PRODUCT", {{"n", 8}}};
  Judge{rule, {1}}.expect_edge(1 + 4 * kUlp, 1 + 5 * kUlp);
  EXPECT_TRUE((Judge{rule, {1}, {1e39}}.passes(INFINITY)));
  EXPECT_FALSE((Judge{rule, {1}, {1e38}}.passes(INFINITY)));
}

Compliance dot_product(double data_set, double absolute, double variance) {
  return {
      "DOT_PRODUCT",
      {{"s", data_set}, {"ksb", 3}, {"abs_bound", absolute}, {"variance_error_bound", variance}}};
}

// With a bounds value of 2, the unit of error is kUlp.
TEST(Compliance, DotProductLimitsEachErrorTheirVarianceAndTheirBias) {
  Judge{dot_product(0, 6, 1e6), {1}, {2}}.expect_edge(1 + 6 * kUlp, 1 + 7 * kUlp);
  Judge{dot_product(0, 99, 9), {1}, {2}}.expect_edge(1 + 3 * kUlp, 1 + 4 * kUlp);
  const Numbers ones(40, 1), twos(40, 2);
  Judge{dot_product(3, 99, 16), ones, twos}.expect_edge(1 + 2 * kUlp, 1 + 3 * kUlp);
  Judge{dot_product(2, 99, 16), ones, twos}.expect_edge(1 + 4 * kUlp, 1 + 5 * kUlp);
}

TEST(Compliance, DotProductOfSpecialValues) {
  const Compliance rule = dot_product(0, 6, 9);
  Judge{rule, {0}, {0}}.expect_edge(0, 0x1p-149);
  Judge{rule, {NAN}, {NAN}}.expect_edge(NAN, 0);
  Judge{rule, {1}, {2}}.expect_edge(1, NAN);
  EXPECT_TRUE((Judge{rule, {1}, {1e39}}.passes(INFINITY)));
}

TEST(Compliance, SpecialValuesKeepClassAndSign) {
  Judge{{"FP_SPECIAL"}, {1}, {1}}.expect_edge(0x1p127, INFINITY);
  Judge{{"FP_SPECIAL"}, {1}, {1}}.expect_edge(0, -0.0);
  Judge{{"FP_SPECIAL"}, {-INFINITY}, {INFINITY}}.expect_edge(-INFINITY, NAN);
  Judge{{"FP_SPECIAL"}, {-INFINITY}, {NAN}}.expect_edge(NAN, INFINITY);
  Judge{{"FP_SPECIAL"}, {NAN}, {NAN}}.expect_edge(NAN, 1);
}

TEST(Compliance, InexactRescaleLiesBetweenReferenceAndBound) {
  const Judge judge{{"RESCALE_INEXACT"}, {-1}, {0}, DType::kInt8};
  judge.expect_edge(-1, -2);
  judge.expect_edge(0, 1);
  Judge{{"RESCALE_INEXACT", {{"unsigned_data", 1}}}, {127}, {-128}, DType::kInt8}.expect_edge(-128,
                                                                                              -127);
}

TEST(Compliance, FromBlockAllowsAnUlp) {
  Judge{{"FROM_BLOCK"}, {6}, {4}}.expect_edge(6 + 4 * kUlp, 6 + 8 * kUlp);
}

TEST(Compliance, ValuesFollowTheirOwnScale) {
  const auto passes = [](double value, double scale) {
    const Tensor values = tensor_of(DType::kFloat8E5M2, Numbers(32, value));
    const Tensor scales = tensor_of(DType::kFloat8E8M0, {scale});
    return !check_compliance({"ULP", {{"ulp", 1}}, "scales"},
                             {values, tensor_of(DType::kFloat64, Numbers(32, 8))},
                             {scales, tensor_of(DType::kFloat64, {4})});
  };
  EXPECT_TRUE(passes(10, 4));
  EXPECT_FALSE(passes(12, 4));
  EXPECT_TRUE(passes(4, 8));
  EXPECT_FALSE(passes(8, 8));
  EXPECT_FALSE(passes(2, 16));
}

TEST(Compliance, AFailureShowsIndexValuesAndBound) {
  const Judge judge{{"PRECOMPUTED"}, {1, 2, 3}, {0.5, 0.25, 0.5}};
  EXPECT_EQ(judge.check({1, 2.5, 4}),
            "at index [1]: got 2.5, expected 2, bound 0.25 (2 of 3 elements are wrong)");
}

TEST(Compliance, WhatCannotBeJudgedIsAnError) {
  EXPECT_THROW((Judge{{"GUESS"}, {1}}.passes(1)), FileError);
  EXPECT_THROW((Judge{{"ULP"}, {1}}.passes(1)), FileError);
  EXPECT_THROW((Judge{{"PRECOMPUTED"}, {1}}.passes(1)), FileError);
  EXPECT_THROW((Judge{{"ULP", {{"ulp", 1}}}, {1}, {}, DType::kInt8}.passes(1)), FileError);
}

}  // namespace
}  // namespace assay::cases
