#include "kernels/reduce/reduce.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "base/random.h"
#include "support/kernel_output.h"
#include "support/targets.h"

namespace assay::kernels {
namespace {

using testing::for_each_target;
using testing::kernel_output;

using Kind = Reduction::Kind;

template <class T>
void expect_plain_reductions() {
  Random random(sizeof(T));
  for (int trial = 0; trial < 150; ++trial) {
    const ReducedShape shape{random.between(1, 9), random.between(1, 150),
                             random.one_in(2) ? 1 : random.between(2, 40)};
    // Whole numbers make float sums exact, and few of them make ties.
    const int low = random.pick({-128, -128, 100});
    const auto numbers = random.values<int>(shape.outer * shape.length * shape.inner, low,
                                            random.pick({low, low + 20, 127}));
    const std::vector<T> input(numbers.begin(), numbers.end());
    using Sum = decltype(T{} + T{});
    std::vector<Sum> sums;
    std::vector<T> maxima, minima;
    std::vector<int32_t> indices;
    for (int64_t i = 0; i < shape.outer * shape.inner; ++i) {
      std::vector<T> line;
      Sum sum = 0;
      for (int64_t k = 0; k < shape.length; ++k) {
        line.push_back(input[(i / shape.inner * shape.length + k) * shape.inner + i % shape.inner]);
        sum += line.back();
      }
      sums.push_back(sum);
      maxima.push_back(std::ranges::max(line));
      minima.push_back(std::ranges::min(line));
      indices.push_back(std::ranges::max_element(line) - line.begin());
    }
    for_each_target([&] {
      constexpr Element kElement = testing::kElementOf<T>;
      const auto reduce = [&](Kind kind) {
        return kernel_output<T>(*make_reduction({kind, kElement, shape}), sums.size(), 2, input);
      };
      EXPECT_EQ(reduce(Kind::kMaximum), maxima);
      EXPECT_EQ(reduce(Kind::kMinimum), minima);
      const auto sum = make_reduction({Kind::kSum, kElement, shape});
      EXPECT_EQ(kernel_output<Sum>(*sum, sums.size(), 2, input), sums);
      const auto narrow = make_arg_max({kElement, Element::kInt32, shape});
      EXPECT_EQ(kernel_output<int32_t>(*narrow, sums.size(), 2, input), indices);
      const auto wide = make_arg_max({kElement, Element::kInt64, shape});
      EXPECT_TRUE(
          std::ranges::equal(kernel_output<int64_t>(*wide, sums.size(), 2, input), indices));
    });
  }
}

TEST(Reduce, Int8EqualsPlainLoops) { expect_plain_reductions<int8_t>(); }
TEST(Reduce, Int16EqualsPlainLoops) { expect_plain_reductions<int16_t>(); }
TEST(Reduce, Int32EqualsPlainLoops) { expect_plain_reductions<int32_t>(); }
TEST(Reduce, FloatEqualsPlainLoops) { expect_plain_reductions<float>(); }

TEST(Reduce, ANanWinsOrIsIgnoredAnywhereInALongRow) {
  constexpr int64_t kLength = 155;
  std::vector<float> input(kLength * kLength, -2);
  for (int64_t row = 0; row < kLength; ++row) input[row * kLength + row] = NAN;
  for_each_target([&] {
    for (const Kind kind : {Kind::kMaximum, Kind::kMinimum}) {
      Reduction reduction{kind, Element::kFloat32, {kLength, kLength, 1}};
      for (const float result : kernel_output<float>(*make_reduction(reduction), kLength, 1, input))
        ASSERT_TRUE(std::isnan(result));
      reduction.ignore_nan = true;
      EXPECT_EQ(kernel_output<float>(*make_reduction(reduction), kLength, 1, input),
                std::vector<float>(kLength, -2));
    }
  });
}

TEST(Reduce, ArgMaxFindsOrIgnoresTheFirstNan) {
  const std::vector<float> input = {1, NAN, 3, NAN, NAN, -INFINITY, NAN, -INFINITY};
  for_each_target([&] {
    const auto search = [&](bool ignore_nan) {
      const ArgMax arg_max{Element::kFloat32, Element::kInt32, {2, 4, 1}, ignore_nan};
      return kernel_output<int32_t>(*make_arg_max(arg_max), 2, 1, input);
    };
    EXPECT_EQ(search(false), (std::vector{1, 0}));
    EXPECT_EQ(search(true), (std::vector{2, 1}));
  });
}

}  // namespace
}  // namespace assay::kernels
