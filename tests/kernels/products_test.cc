// The products that are not convolutions.
#include <gtest/gtest.h>

#include <algorithm>

#include "base/random.h"
#include "kernels/add/quantized_multiply.h"
#include "kernels/matmul/wide_matmul.h"
#include "kernels/reduce/weighted_sum.h"
#include "support/kernel_output.h"
#include "support/targets.h"

namespace assay::kernels {
namespace {

using testing::for_each_target;
using testing::kElementOf;
using testing::kernel_output;

TEST(QuantizedMultiply, EqualsApplyScale) {
  Random random(1);
  for (int64_t count = 1; count < 200; ++count) {
    const Scale scale{
        static_cast<int32_t>(random.pick<int64_t>({1 << 30, random.between(1 << 30, INT32_MAX)})),
        static_cast<int32_t>(random.between(29, 41))};
    const QuantizedMultiply multiply{
        {.count = count,
         .scale = scale,
         .rounding = random.pick({Rounding::kSingle, Rounding::kDouble}),
         .zero_point = static_cast<int32_t>(random.between(-128, 127)),
         .min = random.pick<int8_t>({-128, -20})},
        {random.values<int8_t>(1)[0], random.values<int8_t>(1)[0]}};
    const std::vector<int8_t> a = random.values<int8_t>(count), b = random.values<int8_t>(count);
    std::vector<int8_t> expected(count);
    for (int64_t i = 0; i < count; ++i) {
      const int64_t product = int64_t{a[i] - multiply.centres[0]} * (b[i] - multiply.centres[1]);
      const int64_t result = apply_scale(product, scale, multiply.rounding) + multiply.zero_point;
      expected[i] = static_cast<int8_t>(std::clamp<int64_t>(result, multiply.min, multiply.max));
    }
    for_each_target([&] {
      EXPECT_EQ(kernel_output<int8_t>(*make_quantized_multiply(multiply), count, 1, a, b),
                expected);
    });
  }
}

std::vector<int64_t> plain_product(const WideMatmul& shape, const std::vector<int16_t>& a,
                                   const std::vector<int16_t>& b) {
  std::vector<int64_t> sums(shape.batch * shape.rows * shape.columns);
  for (int64_t i = 0; i < std::ssize(sums); ++i) {
    const int64_t row = i / shape.columns, column = i % shape.columns;
    const int16_t* matrix = &b[row / shape.rows * shape.depth * shape.columns];
    for (int64_t k = 0; k < shape.depth; ++k) {
      const int64_t at = shape.transposed ? column * shape.depth + k : k * shape.columns + column;
      sums[i] += int64_t{a[row * shape.depth + k]} * matrix[at];
    }
  }
  return sums;
}

TEST(WideMatmul, EqualsPlainLoops) {
  Random random(2);
  for (int trial = 0; trial < 60; ++trial) {
    const WideMatmul shape{random.between(1, 2), random.between(1, 9),
                           random.between(1, random.pick({20, 700})), random.between(1, 40),
                           random.one_in(2)};
    const auto most = random.pick<int16_t>({INT16_MAX, INT16_MAX, INT16_MIN});
    const auto a = random.values<int16_t>(shape.batch * shape.rows * shape.depth, INT16_MIN, most);
    const auto b =
        random.values<int16_t>(shape.batch * shape.depth * shape.columns, INT16_MIN, most);
    const std::vector<int64_t> expected = plain_product(shape, a, b);
    for_each_target([&] {
      EXPECT_EQ(kernel_output<int64_t>(*make_wide_matmul(shape, 2), expected.size(), 2, a, b),
                expected);
    });
  }
}

template <class T>
void check_weighted_sum(Random& random, int64_t length) {
  const int64_t rows = random.between(1, 40);
  const WeightedSum sum{kElementOf<T>, 2, length, random.values<int16_t>(rows * length),
                        sizeof(T) == 1 ? random.values<int8_t>(1)[0] : int8_t{0}};
  const std::vector<T> input = random.values<T>(2 * rows * length);
  std::vector<uint32_t> expected(2 * rows);
  for (size_t i = 0; i < input.size(); ++i) {
    expected[i / length] += (input[i] - sum.zero_point) * sum.weights[i % sum.weights.size()];
  }
  for_each_target([&] {
    EXPECT_EQ(kernel_output<uint32_t>(*make_weighted_sum(sum), 2 * rows, 1, input), expected);
  });
}

TEST(WeightedSum, EqualsPlainLoops) {
  Random random(3);
  for (int64_t length = 1; length < 80; ++length) {
    check_weighted_sum<int8_t>(random, length);
    check_weighted_sum<int16_t>(random, length);
  }
}

}  // namespace
}  // namespace assay::kernels
