#include "kernels/add/quantized_add.h"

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

Scale scale_of(double real) {
  int exponent = 0;
  const double fraction = std::frexp(real, &exponent);
  return {static_cast<int32_t>(std::ldexp(fraction, 31)), 31 - exponent};
}

// As TFLite adds: both inputs are shifted left by 20 and brought to twice the larger scale.
QuantizedAdd random_add(Random& random) {
  // Powers of two make exact ties.
  const auto real = [&] {
    return random.one_in(3) ? random.pick({0.5, 1.0, 2.0}) : random.real(0.3, 3);
  };
  const std::array<double, 2> scales = {real(), real()};
  const double common = 2 * std::max(scales[0], scales[1]);
  QuantizedAdd add{{.scale = scale_of(std::ldexp(common / real(), -20)),
                    .rounding = random.pick({Rounding::kSingle, Rounding::kDouble}),
                    .zero_point = static_cast<int32_t>(random.between(-128, 127)),
                    .min = random.pick<int8_t>({-128, -20}),
                    .max = random.pick<int8_t>({127, 90})}};
  for (int input = 0; input < 2; ++input) {
    const int64_t zero_point = random.between(-128, 127);
    const int sign = random.pick({1, 1, -1});
    for (int x = -128; x < 128; ++x) {
      const Scale scale = scale_of(scales[input] / common);
      add.terms[input][x + 128] = sign * apply_scale((x - zero_point) << 20, scale, add.rounding);
    }
  }
  return add;
}

void expect_exact(QuantizedAdd add, const std::vector<int8_t>& a, const std::vector<int8_t>& b) {
  add.count = std::ssize(a);
  std::vector<int8_t> expected;
  for (size_t i = 0; i < a.size(); ++i) {
    const int64_t sum = add.terms[0][a[i] + 128] + add.terms[1][b[i] + 128];
    const int64_t result = apply_scale(sum, add.scale, add.rounding) + add.zero_point;
    expected.push_back(std::clamp<int64_t>(result, add.min, add.max));
  }
  for_each_target([&] {
    const auto kernel = make_quantized_add(add);
    ASSERT_NE(kernel, nullptr);
    EXPECT_EQ(kernel_output<int8_t>(*kernel, a.size(), 2, a, b), expected);
  });
}

TEST(QuantizedAdd, IsExactOnEveryPairOfInputs) {
  std::vector<int8_t> a;
  std::vector<int8_t> b;
  for (int pair = 0; pair < 65536; ++pair) {
    a.push_back(static_cast<int8_t>(pair));
    b.push_back(static_cast<int8_t>(pair >> 8));
  }
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) expect_exact(random_add(random), a, b);
}

TEST(QuantizedAdd, TakesEveryLength) {
  Random random(2);
  for (int count = 0; count < 140; ++count) {
    expect_exact(random_add(random), random.values<int8_t>(count), random.values<int8_t>(count));
  }
}

TEST(QuantizedAdd, DeclinesTermsThatAreNotLinear) {
  Random random(3);
  QuantizedAdd add = random_add(random);
  add.terms[0][7] += 1 << 19;
  EXPECT_EQ(make_quantized_add(add), nullptr);
}

}  // namespace
}  // namespace assay::kernels
