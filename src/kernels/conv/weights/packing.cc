#include "kernels/conv/weights/packing.h"

#include <hwy/base.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "base/sizes.h"
#include "kernels/conv/strips/window.h"

namespace assay::kernels::conv {
namespace {

int64_t channel_start(const WeightLayout& layout, int64_t group_outputs, int64_t channel) {
  return layout.start + channel / group_outputs * layout.group +
         channel % group_outputs * layout.output;
}

// So many weights that are neighbours in memory are converted as one vector.
constexpr int kRun = 16;

bool starts_with_run(std::span<const int64_t> places) {
  if (places.size() < kRun) return false;
  for (int i = 1; i < kRun; ++i) {
    if (places[i] != places[0] + i) return false;
  }
  return true;
}

int32_t bias_word(const Convolution& problem, size_t channel) {
  const double bias = problem.bias[channel];
  return problem.is_float() ? std::bit_cast<int32_t>(static_cast<float>(bias))
                            : static_cast<int32_t>(bias);
}

int64_t find_largest_sum(const Convolution& problem) {
  const ConvGeometry& geometry = problem.geometry;
  const int64_t half_range = problem.input == Element::kInt8 ? 128 : 32768;
  const int64_t above = half_range - 1 - problem.input_zero_point;
  const int64_t below = half_range + problem.input_zero_point;
  if (problem.weights == nullptr) {
    return geometry.taps() * geometry.inputs * std::max(above, below) *
           (128 + std::abs(problem.weight_zero_point));
  }
  const std::vector<int64_t> taps = tap_places(problem);
  int64_t largest = 0;
  for (int64_t channel = 0; channel < geometry.output_channels(); ++channel) {
    const int8_t* weights = static_cast<const int8_t*>(problem.weights) +
                            channel_start(problem.layout, geometry.outputs, channel);
    uint32_t positive = 0;  // A window has fewer than 2^24 weights.
    uint32_t negative = 0;
    for (const int64_t tap : taps) {
      for (int64_t i = 0; i < geometry.inputs; ++i) {
        const auto weight = static_cast<int16_t>(weights[tap + i * problem.layout.input] -
                                                 problem.weight_zero_point);
        positive += static_cast<uint16_t>(std::max<int16_t>(weight, 0));
        negative += static_cast<uint16_t>(-std::min<int16_t>(weight, 0));
      }
    }
    largest = std::max(
        {largest, above * positive + below * negative, below * positive + above * negative});
  }
  return largest;
}

}  // namespace

Recipe recipe_of(std::string_view product, const Convolution& problem) {
  const ConvGeometry& geometry = problem.geometry;
  return Recipe(product, problem.layout, geometry.groups, geometry.inputs, geometry.outputs,
                geometry.depth().kernel, geometry.height().kernel, geometry.width().kernel,
                problem.input, problem.input_zero_point, problem.weight_zero_point);
}

Recipe recipe_of(std::string_view product, const Convolution& problem, Form form,
                 const WeightOrder& order, std::span<const Panel> panels) {
  Recipe recipe = recipe_of(product, problem);
  std::vector<int32_t> biases(problem.bias.size());
  for (size_t channel = 0; channel < biases.size(); ++channel)
    biases[channel] = bias_word(problem, channel);
  recipe.add(form, panels.size(), panels.front(), panels.back(), biases);
  order.describe(recipe);
  return recipe;
}

// Where each run of inputs starts, which is once for each tap at most.
void WeightOrder::describe(Recipe& recipe) const {
  std::vector<int64_t> starts;
  for (int64_t i = 0; i < size(); ++i) {
    if (i > 0 && places_[i - 1] != kNone && places_[i] == places_[i - 1] + layout_.input) continue;
    starts.insert(starts.end(), {i, places_[i]});
  }
  recipe.add(size(), starts);
}

void WeightOrder::add_tap(const std::array<int64_t, 3>& tap, int64_t inputs) {
  for (int64_t i = 0; i < inputs; ++i) {
    places_.push_back(layout_.offset_of(tap) + i * layout_.input);
  }
}

void WeightOrder::align(int64_t values) { places_.resize(round_up(size(), values), kNone); }

Packer::Packer(const Convolution& problem, Form form, WeightOrder order)
    : form_(form),
      element_(problem.weight()),
      layout_(problem.layout),
      order_(std::move(order)),
      group_outputs_(problem.geometry.outputs),
      zero_point_(form == Form::kUnsignedWeights ? INT8_MIN
                                                 : (is_quad(form) ? 0 : problem.weight_zero_point)),
      idle_(problem.weight_zero_point - zero_point_) {}

template <class From, class To, int kValues>
void Packer::pack_as(const void* weights, const Panel& panel, std::byte* bytes) const {
  const From* channels[kMostPanelLanes];
  const int64_t count = panel.count;
  const int64_t lanes = panel.lanes;
  const int32_t zero_point = zero_point_;
  const auto idle = static_cast<To>(idle_);
  for (int64_t lane = 0; lane < count; ++lane) {
    channels[lane] = static_cast<const From*>(weights) +
                     channel_start(layout_, group_outputs_, panel.channel + lane);
  }
  const auto convert = [&](From weight) {
    if constexpr (hwy::IsInteger<From>()) {
      return static_cast<To>(weight - zero_point);
    } else {
      return hwy::ConvertScalarTo<float>(weight);
    }
  };
  To* to = reinterpret_cast<To*>(bytes);
  if (count < lanes) std::fill_n(to, lanes * order_.size(), To{});
  const auto pack_run = [&](int64_t place) {
    for (int64_t lane = 0; lane < count; ++lane) {
      To run[kRun];
      std::transform(channels[lane] + place, channels[lane] + place + kRun, run, convert);
      for (int i = 0; i < kRun; i += kValues) {
        std::memcpy(to + i * lanes + lane * kValues, run + i, kValues * sizeof(To));
      }
    }
    return kRun;
  };
  const bool lanes_adjoin =
      std::adjacent_find(channels, channels + count, [](const From* a, const From* b) {
        return b != a + 1;
      }) == channels + count;
  const auto pack_word = [&](std::span<const int64_t> places) {
    for (int value = 0; value < kValues; ++value) {
      const int64_t place = places[value];
      if (lanes_adjoin && place != WeightOrder::kNone) {
        const From* from = channels[0] + place;
        for (int64_t lane = 0; lane < count; ++lane)
          to[lane * kValues + value] = convert(from[lane]);
        continue;
      }
#pragma GCC unroll 4
      for (int64_t lane = 0; lane < count; ++lane) {
        to[lane * kValues + value] =
            place == WeightOrder::kNone ? idle : convert(channels[lane][place]);
      }
    }
    return kValues;
  };
  for (std::span<const int64_t> places = order_.places(); !places.empty();) {
    const int64_t done = starts_with_run(places) ? pack_run(places[0]) : pack_word(places);
    to += done * lanes;
    places = places.subspan(done);
  }
}

void Packer::pack(const void* weights, const Panel& panel, std::byte* to) const {
  if (element_ == Element::kFloat32) {
    pack_as<float, float, 1>(weights, panel, to);
  } else if (element_ == Element::kFloat16) {
    pack_as<hwy::float16_t, float, 1>(weights, panel, to);
  } else if (element_ == Element::kBfloat16) {
    pack_as<hwy::bfloat16_t, float, 1>(weights, panel, to);
  } else if (is_light(form_)) {
    pack_as<int8_t, int16_t, 4>(weights, panel, to);
  } else if (is_quad(form_)) {
    pack_as<int8_t, int8_t, 4>(weights, panel, to);
  } else if (form_ == Form::kNarrowPairs) {
    pack_as<int8_t, int8_t, 2>(weights, panel, to);
  } else {
    pack_as<int8_t, int16_t, 2>(weights, panel, to);
  }
}

void pack_bias(const Convolution& problem, const Panel& panel, std::byte* to) {
  std::memset(to, 0, panel.lanes * kWordBytes);
  if (problem.bias.empty()) return;
  for (int64_t lane = 0; lane < panel.count; ++lane) {
    const int32_t word = bias_word(problem, panel.channel + lane);
    std::memcpy(to + lane * kWordBytes, &word, kWordBytes);
  }
}

void pack_bias(Convolution::RunTimeBias kind, const void* bias, const Panel& panel, std::byte* to) {
  std::memset(to, 0, panel.lanes * kWordBytes);
  for (int64_t lane = 0; lane < panel.count; ++lane, to += kWordBytes) {
    const int64_t index = kind.per_channel ? panel.channel + lane : 0;
    if (bytes_of(kind.element) == kWordBytes) {
      std::memcpy(to, static_cast<const std::byte*>(bias) + index * kWordBytes, kWordBytes);
      continue;
    }
    const float wide = kind.element == Element::kFloat16
                           ? hwy::F32FromF16(static_cast<const hwy::float16_t*>(bias)[index])
                           : hwy::F32FromBF16(static_cast<const hwy::bfloat16_t*>(bias)[index]);
    std::memcpy(to, &wide, kWordBytes);
  }
}

std::vector<int64_t> tap_places(const Convolution& problem) {
  std::vector<int64_t> places(problem.geometry.taps());
  for (int64_t tap = 0; tap < std::ssize(places); ++tap)
    places[tap] = problem.layout.offset_of(tap_at(problem.geometry, tap));
  return places;
}

int64_t largest_sum(const Convolution& problem) {
  return keep(problem.weights != nullptr ? problem.shelf : nullptr,
              recipe_of("largest sum", problem), [&] { return find_largest_sum(problem); });
}

std::vector<uint8_t> largest_weights(const Convolution& problem) {
  const ConvGeometry& geometry = problem.geometry;
  const WeightLayout layout = problem.layout;
  const int64_t inputs = geometry.inputs;
  const int64_t outputs = geometry.outputs;
  constexpr uint8_t kLargestOfAny = 128;
  std::vector<uint8_t> largest(inputs, problem.weights == nullptr ? kLargestOfAny : 0);
  if (problem.weights == nullptr) return largest;
  for (const int64_t tap : tap_places(problem)) {
    const int8_t* HWY_RESTRICT weights =
        static_cast<const int8_t*>(problem.weights) + layout.start + tap;
    const auto raise = [weights](uint8_t most, int64_t place) {
      const auto weight = static_cast<uint8_t>(weights[place]);
      return std::max(most, std::min(weight, static_cast<uint8_t>(-weight)));
    };
    // The inner loop goes along memory, so that the compiler makes vectors of it.
    uint8_t* HWY_RESTRICT most = largest.data();
    if (layout.input == 1) {
      for (int64_t o = 0; o < outputs; ++o) {
        for (int64_t i = 0; i < inputs; ++i) most[i] = raise(most[i], o * layout.output + i);
      }
      continue;
    }
    for (int64_t i = 0; i < inputs; ++i) {
      uint8_t of_input = most[i];
      for (int64_t o = 0; o < outputs; ++o)
        of_input = raise(of_input, i * layout.input + o * layout.output);
      most[i] = of_input;
    }
  }
  return largest;
}

std::span<const std::byte> weight_memory(const Convolution& problem) {
  const ConvGeometry& geometry = problem.geometry;
  const WeightLayout& layout = problem.layout;
  int64_t first = layout.start;
  int64_t count = 1;
  const auto extend = [&](int64_t stride, int64_t extent) {
    first += std::min<int64_t>(stride, 0) * (extent - 1);
    count += std::abs(stride) * (extent - 1);
  };
  extend(layout.group, geometry.groups);
  extend(layout.output, geometry.outputs);
  extend(layout.input, geometry.inputs);
  for (int i = 0; i < 3; ++i) extend(layout.taps[i], geometry.axes[i].kernel);
  const int64_t bytes = bytes_of(problem.weight());
  return {static_cast<const std::byte*>(problem.weights) + first * bytes,
          static_cast<size_t>(count * bytes)};
}

bool sums_fit_32_bits(const Convolution& problem) {
  return problem.sum_bits == 32 || largest_sum(problem) + problem.largest_bias() <= INT32_MAX;
}

}  // namespace assay::kernels::conv
