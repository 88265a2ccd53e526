#include "kernels/resize/resize.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/random.h"
#include "support/kernel_output.h"
#include "support/targets.h"

namespace assay::kernels {
namespace {

using testing::for_each_target;
using testing::kernel_output;

// Weights are whole numbers, so that float results are exact too.
template <class Weight>
Resize<LinearTap<Weight>> random_resize(Random& random) {
  Resize<LinearTap<Weight>> resize{random.between(1, 2), random.between(1, 5), random.between(1, 5),
                                   random.between(1, 40)};
  const auto taps = [&](int64_t inputs) {
    std::vector<LinearTap<Weight>> result(random.between(1, 30));
    for (auto& tap : result) {
      const auto weight = static_cast<Weight>(random.between(0, 16));
      tap = {random.between(0, inputs - 1), random.between(0, inputs - 1), weight, 16 - weight};
    }
    return result;
  };
  resize.rows = taps(resize.input_height);
  resize.columns = taps(resize.input_width);
  return resize;
}

template <class Tap>
std::vector<int8_t> random_input(Random& random, const Resize<Tap>& resize) {
  return random.values<int8_t>(resize.batch * resize.input_height * resize.input_width *
                               resize.channels);
}

template <class Weight>
std::vector<Weight> weighted_sums(const Resize<LinearTap<Weight>>& resize,
                                  const std::vector<int8_t>& input) {
  std::vector<Weight> sums;
  for (int64_t n = 0; n < resize.batch; ++n) {
    for (const auto& y : resize.rows) {
      for (const auto& x : resize.columns) {
        for (int64_t c = 0; c < resize.channels; ++c) {
          const auto row = [&](int64_t iy) {
            const int8_t* start =
                &input[(n * resize.input_height + iy) * resize.input_width * resize.channels + c];
            return start[x.first * resize.channels] * x.first_weight +
                   start[x.second * resize.channels] * x.second_weight;
          };
          sums.push_back(row(y.first) * y.first_weight + row(y.second) * y.second_weight);
        }
      }
    }
  }
  return sums;
}

TEST(Resize, IntegerBilinearEqualsPlainLoops) {
  Random random(1);
  for (int trial = 0; trial < 100; ++trial) {
    const auto resize = random_resize<int32_t>(random);
    const auto input = random_input(random, resize);
    const std::vector<int32_t> sums = weighted_sums(resize, input);
    const ResizeScaling scaling{.scale = {random.pick({1 << 30, 1234567890}), 38},
                                .rounding = random.pick({Rounding::kSingle, Rounding::kDouble}),
                                .zero_point = random.pick({0, -128, 5}),
                                .ties_away = random.one_in(2)};
    std::vector<int8_t> scaled;
    for (int64_t sum : sums) {
      if (scaling.ties_away && sum < 0) --sum;
      const int64_t result = apply_scale(sum, scaling.scale, scaling.rounding) + scaling.zero_point;
      scaled.push_back(std::clamp<int64_t>(result, -128, 127));
    }
    for_each_target([&] {
      EXPECT_EQ(
          kernel_output<int32_t>(*make_integer_bilinear_resize({resize}, 2), sums.size(), 2, input),
          sums);
      EXPECT_EQ(kernel_output<int8_t>(*make_integer_bilinear_resize({resize, scaling}, 2),
                                      sums.size(), 2, input),
                scaled);
    });
  }
}

TEST(Resize, FloatBilinearEqualsPlainLoops) {
  Random random(2);
  for (int trial = 0; trial < 50; ++trial) {
    const FloatResize resize = random_resize<float>(random);
    const auto numbers = random_input(random, resize);
    const std::vector<float> input(numbers.begin(), numbers.end());
    const std::vector<float> sums = weighted_sums(resize, numbers);
    for_each_target([&] {
      EXPECT_EQ(kernel_output<float>(*make_float_bilinear_resize(resize, Element::kFloat32),
                                     sums.size(), 2, input),
                sums);
    });
  }
}

TEST(Resize, NearestCopiesPixels) {
  const Resize<int64_t> resize{
      .input_height = 2, .input_width = 2, .rows = {0, 1, 1}, .columns = {1, 0, 0}};
  EXPECT_EQ(kernel_output<int32_t>(*make_nearest_resize(resize, 4), 9, 1, std::vector{1, 2, 3, 4}),
            (std::vector{2, 1, 1, 4, 3, 3, 4, 3, 3}));
}

}  // namespace
}  // namespace assay::kernels
