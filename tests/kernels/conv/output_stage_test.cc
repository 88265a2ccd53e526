// A requantization is a staircase, so it is right if it is on both sides of every step.
#include "kernels/conv/output/output_stage.h"

#include <gtest/gtest.h>

#include "base/random.h"
#include "kernels/conv/loops/multiply.h"
#include "kernels/conv/matmul.h"
#include "support/targets.h"

namespace assay::kernels::conv {
namespace {

// The least sum whose scaled value is `level` or more, or else the greatest sum.
int64_t step_up_to(int64_t level, Scale scale, Rounding rounding) {
  int64_t low = INT32_MIN + 1, high = INT32_MAX;
  while (low < high) {
    const int64_t middle = low + (high - low) / 2;
    if (apply_scale(middle, scale, rounding) >= level) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

std::vector<int32_t> hard_sums(Scale scale, Rounding rounding) {
  std::vector<int32_t> sums = {INT32_MIN, INT32_MAX, (1 << 24) + 1, -(1 << 24) - 1};
  for (int64_t level = -258; level <= 258; ++level) {
    const auto step = static_cast<int32_t>(step_up_to(level, scale, rounding));
    sums.insert(sums.end(), {step - 1, step});
  }
  return sums;
}

void expect_exact_steps(const Requantization& rule, const std::vector<std::vector<int32_t>>& sums) {
  const int64_t channels = std::ssize(sums), pixels = std::ssize(sums[0]);
  const Convolution problem{.geometry = matmul_geometry(1, pixels, 1, channels),
                            .output = Element::kInt8,
                            .requantization = rule};
  const std::vector<Panel> panels = make_panels(1, channels, multiplier_for(Form::kPairs).lanes);
  const OutputStage stage(problem, panels);
  std::vector<std::byte> output(pixels * channels);
  for (const Panel& panel : panels) {
    std::vector<int32_t> block((pixels + 4) * panel.lanes);
    for (int64_t i = 0; i < pixels * panel.count; ++i) {
      const int64_t pixel = i / panel.count, lane = i % panel.count;
      block[pixel * panel.lanes + lane] = sums[panel.channel + lane][pixel];
    }
    stage.finish(panel, {reinterpret_cast<std::byte*>(block.data()), panel.lanes * kWordBytes},
                 pixels, stage.output_at(output.data(), 0, panel));
  }
  for (int64_t i = 0; i < pixels * channels; ++i) {
    const int32_t sum = sums[i % channels][i / channels];
    const Scale scale = rule.scales[i % channels];
    ASSERT_EQ(static_cast<int8_t>(output[i]), rule.apply(sum, scale))
        << sum << " times " << scale.multiplier << " >> " << scale.shift;
  }
}

TEST(OutputStage, IsExactOnBothSidesOfEveryStep) {
  for (int seed = 0; seed < 120; ++seed) {
    Random random(seed);
    Requantization rule{.rounding = random.pick({Rounding::kSingle, Rounding::kDouble}),
                        .zero_point = random.pick({-128, 0, 127})};
    if (random.one_in(3)) rule.min = rule.zero_point;
    // One shift for all, so that whole panels lie on either side of each bound on the scale.
    const int32_t shift = 30 + seed % 20;
    const int64_t top = random.one_in(5) ? 1 << 20 : INT32_MAX;
    std::vector<std::vector<int32_t>> sums;
    for (int64_t channel = random.between(1, 40); channel > 0; --channel) {
      const int64_t multiplier = random.one_in(4) ? random.pick<int64_t>({0, top, top / 2 + 1})
                                                  : random.between(top / 2, top);
      rule.scales.push_back({static_cast<int32_t>(multiplier), shift});
      sums.push_back(hard_sums(rule.scales.back(), rule.rounding));
    }
    testing::for_each_target([&] { expect_exact_steps(rule, sums); });
  }
}

}  // namespace
}  // namespace assay::kernels::conv
