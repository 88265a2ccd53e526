#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "base/dynamic_grid.h"
#include "base/random.h"
#include "kernels/quantize/dynamic_quantize.h"
#include "kernels/quantize/real_rescale.h"
#include "kernels/quantize/wide_rescale.h"
#include "support/kernel_output.h"
#include "support/targets.h"

namespace assay::kernels {
namespace {

using testing::for_each_target;
using testing::GuardedBuffer;
using testing::kElementOf;
using testing::kernel_output;

template <class From, class To>
void check_real_rescale(Random& random, int64_t channels) {
  RealRescale rescale{
      .input = kElementOf<From>,
      .output = kElementOf<To>,
      .rows = 3,
      .channels = channels,
      .zero_point = sizeof(To) < 4 ? static_cast<int32_t>(random.between(-128, 127)) : 0,
      .min = std::numeric_limits<To>::min(),
      .max = random.pick<To>({100, std::numeric_limits<To>::max()})};
  rescale.scales.resize(random.one_in(2) ? 1 : channels);
  // A half and a quarter make ties.
  for (double& scale : rescale.scales) scale = random.pick({0.5, 0.25, random.real(1e-4, 9)});
  const auto limit = random.pick<From>({500, INT32_MAX});
  const std::vector<From> input = random.values<From>(3 * channels, -limit, limit);
  std::vector<To> expected(input.size());
  for (size_t i = 0; i < input.size(); ++i) {
    const double real = static_cast<double>(input[i]) * rescale.scales[i % rescale.scales.size()];
    expected[i] = static_cast<To>(
        std::clamp<double>(std::round(real) + rescale.zero_point, rescale.min, rescale.max));
  }
  for_each_target([&] {
    EXPECT_EQ(kernel_output<To>(*make_real_rescale(rescale), input.size(), 1, input), expected);
  });
}

TEST(RealRescale, RoundsTiesAwayFromZero) {
  Random random(1);
  for (int64_t channels = 1; channels < 70; ++channels) {
    check_real_rescale<int32_t, int8_t>(random, channels);
    check_real_rescale<int32_t, int32_t>(random, channels);
    check_real_rescale<int64_t, int16_t>(random, channels);
  }
}

TEST(WideRescale, EqualsApplyScale) {
  Random random(2);
  for (int64_t channels = 1; channels < 40; ++channels) {
    WideRescale rescale{
        .rows = 3, .scales = std::vector<Scale>(channels), .output = Element::kInt16};
    for (Scale& scale : rescale.scales) {
      scale = {static_cast<int32_t>(random.between(0, INT16_MAX)),
               static_cast<int32_t>(random.between(36, 44))};
    }
    const std::vector<int64_t> input =
        random.values<int64_t>(3 * channels, -(1LL << 40), 1LL << 40);
    std::vector<int16_t> expected(input.size());
    for (size_t i = 0; i < input.size(); ++i) {
      const int64_t scaled = apply_scale(input[i], rescale.scales[i % channels]);
      expected[i] = static_cast<int16_t>(std::clamp<int64_t>(scaled, INT16_MIN, INT16_MAX));
    }
    for_each_target([&] {
      EXPECT_EQ(kernel_output<int16_t>(*make_wide_rescale(rescale), input.size(), 1, input),
                expected);
    });
  }
}

template <class T>
void check_dynamic_quantize(const std::vector<float>& row) {
  const auto [lowest, highest] = std::ranges::minmax(row);
  const DynamicGrid grid =
      dynamic_grid(std::min(lowest, 0.0F), std::max(highest, 0.0F), sizeof(T) == 1);
  std::vector<T> expected(row.size());
  for (size_t i = 0; i < row.size(); ++i) {
    const float place = std::round(grid.zero_point + row[i] * grid.inverse_scale);
    expected[i] = static_cast<T>(std::clamp(place, grid.lowest, 127.0F) - grid.zero_point);
  }
  for_each_target([&] {
    const GuardedBuffer<T> steps(row.size());
    float scale = 0;
    testing::run_kernel(*make_dynamic_quantize({1, std::ssize(row), kElementOf<T>}),
                        {GuardedBuffer<float>(row).data()}, {steps.data(), &scale});
    EXPECT_EQ(steps.to_vector(), expected);
    EXPECT_EQ(scale, grid.scale);
  });
}

TEST(DynamicQuantize, PutsARowOnItsGrid) {
  Random random(3);
  for (int64_t length = 1; length < 70; ++length) {
    const std::vector<float> row = random.values<float>(length, random.pick({-3.0F, 0.5F}), 2);
    check_dynamic_quantize<int8_t>(row);
    check_dynamic_quantize<int16_t>(row);
  }
}

}  // namespace
}  // namespace assay::kernels
