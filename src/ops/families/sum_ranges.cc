#include "ops/families/sum_ranges.h"

#include <algorithm>
#include <vector>

namespace assay::ops {
namespace {

// Up to here, the magnitudes of a channel's int8 weights add up within 32 bits.
constexpr int64_t kMostDepth = 1 << 23;

// For each channel, the sum of its positive weights and that of its negative ones.
struct Totals {
  std::vector<int32_t> positive;
  std::vector<int32_t> negative;
};

Totals add_weights(std::span<const int8_t> weights, int16_t zero_point, int64_t depth,
                   int64_t inner) {
  const int64_t channels = std::ssize(weights) / depth;
  Totals totals{std::vector<int32_t>(channels), std::vector<int32_t>(channels)};
  const auto add = [=](int8_t stored, int32_t& positive, int32_t& negative) {
    const auto weight = static_cast<int16_t>(stored - zero_point);
    positive += std::max<int16_t>(weight, 0);
    negative += std::min<int16_t>(weight, 0);
  };
  // Either innermost loop reads in order, so the compiler makes vectors of it.
  for (int64_t first = 0; first < channels; first += inner) {
    const int8_t* block = &weights[first * depth];
    int32_t* positive = &totals.positive[first];
    int32_t* negative = &totals.negative[first];
    if (inner == 1) {
      int32_t above = 0, below = 0;
      for (int64_t i = 0; i < depth; ++i) add(block[i], above, below);
      *positive = above;
      *negative = below;
      continue;
    }
    for (int64_t row = 0; row < depth; ++row) {
      for (int64_t i = 0; i < inner; ++i) add(block[row * inner + i], positive[i], negative[i]);
    }
  }
  return totals;
}

}  // namespace

Interval range_of_sums(Bounding& node, const Interval& factors, const WeightedSums& sums) {
  // Padding, and the terms that a partial sum lacks, count as 0.
  const Interval terms = hull(factors, {});
  const graph::Value& weights = node.graph().values[node.node().inputs[sums.weight_input]];
  const auto any_bias = [&] { return sums.bias_input ? node.of(*sums.bias_input) : Interval{}; };
  if (!node.reads_weights() || !weights.is_constant() || size_of(weights.type.dtype) != 1 ||
      weights.data.size() == 0 || sums.depth > kMostDepth) {
    const Interval stored = weights.is_constant() && !node.reads_weights()
                                ? Interval::of(weights.type.dtype)
                                : node.of(sums.weight_input);
    const Interval products = terms * (stored - sums.weight_zero_point);
    return node.fit(node.fit(products * sums.depth, sums.bits) + any_bias(), sums.bits);
  }

  const Recipe recipe("weight totals", sums.weight_zero_point, sums.depth, sums.inner);
  const Totals totals = keep(shelf_of(node.graph().store, weights.data), recipe, [&] {
    return add_weights(weights.data.as<int8_t>(), static_cast<int16_t>(sums.weight_zero_point),
                       sums.depth, sums.inner);
  });
  const Operand* bias = sums.bias_input ? &node.input(*sums.bias_input) : nullptr;
  const bool has_own_bias = bias != nullptr && bias->known() && bias->size() > 1;
  // Factors have 17 bits and a bias 48, so nothing here leaves 64.
  const auto least = static_cast<int64_t>(terms.lowest), most = static_cast<int64_t>(terms.highest);
  Extent products, totals_with_bias;
  for (int64_t channel = 0; channel < std::ssize(totals.positive); ++channel) {
    const int64_t lowest = least * totals.positive[channel] + most * totals.negative[channel];
    const int64_t highest = most * totals.positive[channel] + least * totals.negative[channel];
    const int64_t own_bias = has_own_bias ? bias->integer(channel) : 0;
    products.include(lowest, highest);
    totals_with_bias.include(lowest + own_bias, highest + own_bias);
  }
  node.fit(products.interval(), sums.bits);
  return node.fit(totals_with_bias.interval() + (has_own_bias ? Interval{} : any_bias()),
                  sums.bits);
}

}  // namespace assay::ops
