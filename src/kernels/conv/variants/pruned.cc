// Pruning and weight decay leave channels whose weights are all zero. Such an input is left out,
// and such an output is a constant, so a smaller convolution does the work.
#include <hwy/base.h>

#include <algorithm>
#include <iterator>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "base/sizes.h"
#include "kernels/conv/variants/sequence.h"
#include "kernels/conv/variants/variants.h"
#include "kernels/conv/weights/packing.h"
#include "kernels/copy/pick_bytes.h"

namespace assay::kernels::conv {
namespace {

using Channels = std::vector<int32_t>;

// The channels that remain, and their weights with the outputs first.
struct Pruned {
  Channels inputs;
  Channels outputs;
  std::vector<int8_t> weights;  // Empty if too little would be saved.
  Shelf shelf;                  // Of those weights.
};

class Weights {
 public:
  explicit Weights(const Convolution& problem)
      : problem_(problem),
        first_(static_cast<const int8_t*>(problem.weights) + problem.layout.start),
        taps_(tap_places(problem)) {}

  int8_t at(int64_t output, int64_t tap, int64_t input) const {
    return first_[output * problem_.layout.output + taps_[tap] + input * problem_.layout.input];
  }

  // Whether an output has a weight that adds something.
  bool has_any(int64_t output) const {
    for (int64_t tap = 0; tap < std::ssize(taps_); ++tap) {
      for (int64_t input = 0; input < problem_.geometry.inputs; ++input) {
        if (at(output, tap, input) != problem_.weight_zero_point) return true;
      }
    }
    return false;
  }

  // The same, and it also makes `uses` nonzero for the inputs that have such a weight.
  bool mark_uses(int64_t output, uint8_t* HWY_RESTRICT uses) const {
    const int64_t inputs = problem_.geometry.inputs;
    const int64_t stride = problem_.layout.input;
    const auto zero_point = static_cast<int8_t>(problem_.weight_zero_point);
    uint8_t any = 0;
    for (const int64_t tap : taps_) {
      const int8_t* weights = first_ + output * problem_.layout.output + tap;
      for (int64_t input = 0; input < inputs; ++input) {
        const auto difference = static_cast<uint8_t>(weights[input * stride] ^ zero_point);
        uses[input] |= difference;
        any |= difference;
      }
    }
    return any != 0;
  }

 private:
  const Convolution& problem_;
  const int8_t* first_;
  std::vector<int64_t> taps_;
};

Channels all_channels(int64_t count) {
  Channels channels(count);
  std::iota(channels.begin(), channels.end(), 0);
  return channels;
}

// All but the `dead`, and as many of those as make whole vectors.
Channels live_channels(int64_t count, std::span<const int32_t> dead) {
  constexpr int64_t kMultiple = 8;
  const int64_t live = count - std::ssize(dead);
  const int64_t spare = std::max(round_up(live, kMultiple), PickBytes::kLeastRowBytes) - live;
  Channels channels;
  std::ranges::set_difference(all_channels(count), dead.subspan(std::min(spare, std::ssize(dead))),
                              std::back_inserter(channels));
  return channels;
}

Pruned prune(const Convolution& problem) {
  const ConvGeometry& geometry = problem.geometry;
  const Weights weights(problem);
  std::vector<uint8_t> uses(geometry.inputs);
  auto unused = uses.begin();
  Channels dead_outputs;
  for (int32_t output = 0; output < geometry.outputs; ++output) {
    // In most layers all inputs are soon known to be used, and a weight or two decide an output.
    const bool is_live =
        unused == uses.end() ? weights.has_any(output) : weights.mark_uses(output, uses.data());
    if (!is_live) dead_outputs.push_back(output);
    unused = std::find(unused, uses.end(), 0);
    if (output % 64 == 63) poll_interrupt();
  }
  Channels dead_inputs = all_channels(geometry.inputs);
  std::erase_if(dead_inputs, [&](int32_t input) { return uses[input] != 0; });
  if (dead_inputs.empty() && dead_outputs.empty()) return {};
  Pruned pruned{live_channels(geometry.inputs, dead_inputs),
                live_channels(geometry.outputs, dead_outputs)};
  if (4 * std::ssize(pruned.inputs) * std::ssize(pruned.outputs) >
      3 * geometry.inputs * geometry.outputs)
    return {};
  for (const int32_t output : pruned.outputs) {
    for (int64_t tap = 0; tap < geometry.taps(); ++tap) {
      for (const int32_t input : pruned.inputs)
        pruned.weights.push_back(weights.at(output, tap, input));
    }
  }
  return pruned;
}

// The shelf's, or else that which is made in `own`.
Pruned& pruned_of(const Convolution& problem, Pruned& own) {
  if (problem.shelf == nullptr) return own = prune(problem);
  return problem.shelf->keep(recipe_of("pruned", problem), [&] { return prune(problem); });
}

Convolution smaller(const Convolution& problem, Pruned& pruned) {
  Convolution inner = problem;
  inner.geometry.inputs = std::ssize(pruned.inputs);
  inner.geometry.outputs = std::ssize(pruned.outputs);
  inner.weights = pruned.weights.data();
  inner.layout = WeightLayout::outputs_first(inner.geometry);
  inner.shelf = &pruned.shelf;
  inner.bias.clear();
  inner.requantization->scales.clear();
  for (const int32_t output : pruned.outputs) {
    if (!problem.bias.empty()) inner.bias.push_back(problem.bias[output]);
    inner.requantization->scales.push_back(problem.requantization->scales[output]);
  }
  return inner;
}

PickBytes spread_outputs(const Convolution& problem, const Channels& live) {
  const Requantization& rule = *problem.requantization;
  PickBytes pick{problem.geometry.output_pixels(), std::ssize(live),
                 Channels(problem.geometry.outputs, PickBytes::kConstant)};
  for (int32_t i = 0; i < std::ssize(live); ++i) pick.sources[live[i]] = i;
  for (int64_t output = 0; output < problem.geometry.outputs; ++output) {
    const auto sum = static_cast<int64_t>(problem.bias.empty() ? 0 : problem.bias[output]);
    pick.constants.push_back(static_cast<int8_t>(rule.apply(sum, rule.scales[output])));
  }
  return pick;
}

}  // namespace

Cycles estimate_pruned(const Convolution& problem, const Variant& /*variant*/) {
  const ConvGeometry& geometry = problem.geometry;
  // For a lone pixel, the two further kernels cost more than they can save.
  if (problem.input != Element::kInt8 || problem.output != Element::kInt8 ||
      problem.weights == nullptr || problem.residual || geometry.groups != 1 ||
      geometry.output_pixels() == 1 || geometry.outputs > INT32_MAX) {
    return std::nullopt;
  }
  Pruned own;
  Pruned& pruned = pruned_of(problem, own);
  if (pruned.weights.empty()) return std::nullopt;
  const auto bytes = static_cast<double>(geometry.input_pixels() * geometry.inputs +
                                         geometry.output_pixels() * geometry.outputs);
  return least_cycles(smaller(problem, pruned)) + bytes / 8 + 300;
}

std::unique_ptr<Kernel> make_pruned(const Convolution& problem, const Variant& /*variant*/) {
  const ConvGeometry& geometry = problem.geometry;
  Pruned own;
  Pruned& pruned = pruned_of(problem, own);
  auto kernel = make_convolution(smaller(problem, pruned));
  if (!kernel) return nullptr;
  auto sequence = std::make_unique<Sequence>();
  sequence->set_name("pruned_" + kernel->name());
  Sequence::Place input = Sequence::kInput;
  if (std::ssize(pruned.inputs) < geometry.inputs) {
    input = sequence->add_temporary(geometry.input_pixels() * std::ssize(pruned.inputs));
    sequence->add(make_pick_bytes({geometry.input_pixels(), geometry.inputs, pruned.inputs}),
                  {Sequence::kInput}, input);
  }
  if (std::ssize(pruned.outputs) == geometry.outputs) {
    sequence->add(std::move(kernel), {input}, Sequence::kOutput);
    return sequence;
  }
  const auto live = sequence->add_temporary(geometry.output_pixels() * std::ssize(pruned.outputs));
  sequence->add(std::move(kernel), {input}, live);
  sequence->add(make_pick_bytes(spread_outputs(problem, pruned.outputs)), {live},
                Sequence::kOutput);
  return sequence;
}

}  // namespace assay::kernels::conv
