#include "kernels/pool/pool.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "base/fixed_point.h"
#include "base/random.h"
#include "support/kernel_output.h"
#include "support/targets.h"

namespace assay::kernels {
namespace {

using testing::for_each_target;
using testing::kernel_output;

ConvAxis random_axis(Random& random) {
  ConvAxis axis{.output = random.between(1, 9),
                .kernel = random.between(1, 5),
                .stride = random.between(1, 3)};
  axis.padding = random.between(0, axis.kernel - 1);
  const int64_t covered = (axis.output - 1) * axis.stride + axis.kernel - axis.padding;
  axis.input = std::max<int64_t>(1, covered - random.between(0, axis.kernel - 1));
  return axis;
}

template <class T>
T pool_window(const Pool& pool, const std::vector<T>& window) {
  if (pool.kind == Pool::Kind::kMaximum) return std::ranges::max(window);
  if constexpr (std::is_floating_point_v<T>) {
    T sum = 0;
    for (const T value : window) sum += value;
    return sum / window.size();
  } else {
    int64_t sum = 0;
    for (const T value : window) sum += value - pool.input_zero_point;
    const int64_t result =
        apply_scale(sum, reciprocal_scale(window.size())) + pool.output_zero_point;
    return std::clamp<int64_t>(result, std::numeric_limits<T>::min(),
                               std::numeric_limits<T>::max());
  }
}

template <class T>
std::vector<T> plain_pool(const Pool& pool, const std::vector<T>& input) {
  const ConvAxis& h = pool.height;
  const ConvAxis& w = pool.width;
  std::vector<T> output;
  for (int64_t i = 0; i < pool.batch * h.output * w.output * pool.channels; ++i) {
    const int64_t pixel = i / pool.channels;
    const int64_t n = pixel / w.output / h.output;
    std::vector<T> window;
    for (int64_t tap = 0; tap < h.kernel * w.kernel; ++tap) {
      const int64_t y = pixel / w.output % h.output * h.stride - h.padding + tap / w.kernel;
      const int64_t x = pixel % w.output * w.stride - w.padding + tap % w.kernel;
      if (y < 0 || y >= h.input || x < 0 || x >= w.input) continue;
      window.push_back(
          input[((n * h.input + y) * w.input + x) * pool.channels + i % pool.channels]);
    }
    output.push_back(pool_window(pool, window));
  }
  return output;
}

template <class T>
void expect_plain_pools() {
  Random random(sizeof(T));
  for (int trial = 0; trial < 100; ++trial) {
    const Pool pool{.kind = random.pick({Pool::Kind::kAverage, Pool::Kind::kMaximum}),
                    .element = testing::kElementOf<T>,
                    .batch = random.between(1, 2),
                    .height = random_axis(random),
                    .width = random_axis(random),
                    .channels = random.between(1, 130),
                    .input_zero_point = static_cast<int32_t>(random.between(-128, 127)),
                    .output_zero_point = static_cast<int32_t>(random.between(-128, 127))};
    const auto input =
        random.values<T>(pool.batch * pool.height.input * pool.width.input * pool.channels);
    const std::vector<T> expected = plain_pool(pool, input);
    for_each_target([&] {
      EXPECT_EQ(kernel_output<T>(*make_pool(pool), expected.size(), 2, input), expected) << trial;
    });
  }
}

TEST(Pool, Int8EqualsPlainLoops) { expect_plain_pools<int8_t>(); }
TEST(Pool, Int16EqualsPlainLoops) { expect_plain_pools<int16_t>(); }
TEST(Pool, FloatEqualsPlainLoops) { expect_plain_pools<float>(); }

TEST(Pool, MaximumPropagatesOrIgnoresNan) {
  Pool pool{.kind = Pool::Kind::kMaximum,
            .element = Element::kFloat32,
            .width = {.input = 4, .kernel = 4}};
  const std::vector<float> input = {NAN, 2, NAN, 1};
  for_each_target([&] {
    pool.ignore_nan = false;
    EXPECT_TRUE(std::isnan(kernel_output<float>(*make_pool(pool), 1, 1, input)[0]));
    pool.ignore_nan = true;
    EXPECT_EQ(kernel_output<float>(*make_pool(pool), 1, 1, input)[0], 2);
  });
}

}  // namespace
}  // namespace assay::kernels
