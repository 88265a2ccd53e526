#include "kernels/conv/weights/light_weights.h"

#include <hwy/base.h>

#include <algorithm>

#include "kernels/conv/strips/window.h"
#include "kernels/conv/weights/panel.h"

namespace assay::kernels::conv {
namespace {

constexpr int kBudget = 128;

// In each word of a step, a sum takes the same two neighbours of the `count` weights.
template <int kWords>
bool is_light(const int16_t* step, int64_t count) {
  int16_t heaviest = 0;
  for (int64_t pair = 0; pair < count; pair += 2) {
    int16_t positive = 0;
    int16_t negative = 0;
    for (int i = 0; i < 2 * kWords; ++i) {
      const int16_t weight = step[i / 2 * count + pair + i % 2];
      positive += std::max<int16_t>(weight, 0) + (weight > INT8_MAX ? 1 : 0);
      negative -= std::min<int16_t>(weight, 0);
    }
    heaviest = std::max({heaviest, positive, negative});
  }
  return heaviest <= kBudget;
}

bool is_light(const int16_t* step, int64_t count, int64_t words) {
  return words == 1 ? is_light<1>(step, count) : is_light<2>(step, count);
}

// The positive weights of a sum take from one budget in turn, and the negative ones from another.
// Without branches, and in one plain loop over the sums, the compiler makes vectors of it.
template <int kWords>
void split_step(int16_t* HWY_RESTRICT step, int64_t count, int8_t* HWY_RESTRICT part) {
  for (int64_t pair = 0; pair < count; pair += 2) {
    int16_t positive = kBudget;
    int16_t negative = -kBudget;
    for (int i = 0; i < 2 * kWords; ++i) {
      const int64_t at = i / 2 * count + pair + i % 2;
      const int16_t weight = step[at];
      const int16_t above = std::clamp<int16_t>(weight, 0, std::min<int16_t>(positive, INT8_MAX));
      const int16_t below = std::clamp<int16_t>(weight, negative, 0);
      positive -= above;
      negative -= below;
      part[at] = static_cast<int8_t>(above + below);
      step[at] = static_cast<int16_t>(weight - above - below);
    }
  }
}

// Moves as much of the step's weights to `part` as is safe, and returns whether any is left.
bool take_part(int16_t* step, int64_t count, int64_t words, int8_t* part) {
  if (is_light(step, count, words)) {
    std::copy_n(step, count * words, part);
    return false;
  }
  (words == 1 ? split_step<1> : split_step<2>)(step, count, part);
  return true;
}

}  // namespace

LightWeights lighten(std::vector<int16_t> weights, int64_t lanes, Form form) {
  const int64_t count = 4 * lanes;
  const int64_t words = words_per_step(form);
  LightWeights light{.weights = std::vector<int8_t>(weights.size())};
  for (int64_t word = 0; word * count < std::ssize(weights); word += words) {
    int16_t* step = &weights[word * count];
    for (size_t at = word * count; take_part(step, count, words, &light.weights[at]);) {
      light.repeated_words.push_back(static_cast<int32_t>(word));
      at = light.weights.size();
      light.weights.resize(at + words * count);
    }
  }
  return light;
}

double estimate_repeats(const Convolution& problem, int64_t lanes, Form form) {
  constexpr int64_t kSamples = 32;
  constexpr int64_t kEnoughHeavy = 6;  // To know their rate roughly.
  const ConvGeometry& geometry = problem.geometry;
  const WeightLayout& layout = problem.layout;
  const int64_t words = words_per_step(form);
  lanes = std::min(lanes, geometry.outputs);
  int64_t heavy = 0;
  for (int64_t sample = 0; sample < kSamples; ++sample) {
    // Samples go round the channels, the taps and the inputs several times.
    const int64_t channel = sample * 13 % kSamples * (geometry.outputs - lanes) / (kSamples - 1);
    const int64_t input = sample * 7 * 4 * words % geometry.inputs;
    const auto* weights = static_cast<const int8_t*>(problem.weights) + layout.start +
                          channel * layout.output +
                          layout.offset_of(tap_at(geometry, sample % geometry.taps()));
    int16_t step[2 * 4 * kMostPanelLanes];
    for (int64_t i = 0; i < 4 * words; ++i) {
      const int64_t place = (input + i) % geometry.inputs * layout.input;
      for (int64_t lane = 0; lane < lanes; ++lane) {
        step[(i / 4 * lanes + lane) * 4 + i % 4] =
            static_cast<int16_t>(weights[lane * layout.output + place] - problem.weight_zero_point);
      }
    }
    heavy += is_light(step, 4 * lanes, words) ? 0 : 1;
    if (heavy == kEnoughHeavy) return static_cast<double>(heavy) / (sample + 1);
  }
  return static_cast<double>(heavy) / kSamples;
}

}  // namespace assay::kernels::conv
