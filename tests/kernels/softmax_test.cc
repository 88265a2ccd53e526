#include "kernels/softmax/softmax.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "base/fixed_math.h"
#include "base/random.h"
#include "support/kernel_output.h"
#include "support/targets.h"

namespace assay::kernels {
namespace {

using testing::for_each_target;
using testing::kernel_output;

// TFLite's definition, for int16 outputs, which show the most bits of the reciprocal.
void append_shares(const QuantizedSoftmax& softmax, std::span<const int8_t> row,
                   std::vector<int16_t>& shares) {
  const int largest = *std::ranges::max_element(row);
  int64_t sum = 0;
  for (const int8_t x : row) sum += rounding_shift(softmax.exponentials[largest - x], 12);
  const Reciprocal inverse = fixed_reciprocal(sum);
  for (const int8_t x : row) {
    const int64_t share =
        FixedMath(32).multiply(inverse.fraction, softmax.exponentials[largest - x]);
    const int64_t steps = rounding_shift(share, inverse.exponent - 19 + 31 - 16);
    shares.push_back(static_cast<int16_t>(std::min<int64_t>(steps, 65535) - 32768));
  }
}

TEST(Softmax, EqualsTheScalarDefinition) {
  Random random(1);
  for (const int length : {1, 2, 3, 7, 16, 17, 100, 513, 3000}) {
    QuantizedSoftmax softmax{
        .rows = random.between(1, 20000 / length), .length = length, .output = Element::kInt16};
    const double step = random.real(0.002, 0.1);
    for (int i = 0; i < 256; ++i) {
      softmax.exponentials[i] = static_cast<int32_t>(INT32_MAX * std::exp(-step * i));
    }
    const std::vector<int8_t> input = random.values<int8_t>(softmax.rows * length);
    std::vector<int16_t> expected;
    for (int64_t row = 0; row < softmax.rows; ++row) {
      append_shares(softmax, std::span(input).subspan(row * length, length), expected);
    }
    for_each_target([&] {
      const auto kernel = make_quantized_softmax(softmax, 2);
      EXPECT_EQ(kernel_output<int16_t>(*kernel, input.size(), 2, input), expected) << length;
    });
  }
}

}  // namespace
}  // namespace assay::kernels
