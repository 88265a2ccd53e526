#include "kernels/conv/weights/panel_weights.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/sizes.h"
#include "kernels/ranges.h"

namespace assay::kernels::conv {
namespace {

constexpr int32_t kZeros[kMostPanelLanes] = {};

}  // namespace

PanelWeights::PanelWeights(const Convolution& problem, Form form, WeightOrder order,
                           std::span<const Panel> panels, int32_t padding)
    : form_(form),
      run_time_bias_(problem.run_time_bias),
      packer_(std::in_place, problem, form, std::move(order)),
      multiplier_(multiplier_for(form)) {
  int64_t most_words = 0;
  for (const Panel& panel : panels) {
    add_entry(problem, panel);
    most_words = std::max<int64_t>(most_words, entries_.back().words);
  }
  if (padding != 0 || form == Form::kCrossedPairs) {
    const uint32_t word =
        values_per_word(form) == 4 ? (padding & 0xFF) * 0x01010101U : (padding & 0xFFFF) * 0x10001U;
    padding_.assign(std::max(most_words, panels.front().lanes), word);
    if (has_word_per_lane(form)) lane_segments_.assign(most_words, {0, 1});
    if (has_excess(form, problem.weight_zero_point)) {
      padding_.resize(padding_.size() + multiplier_.lanes);
      const Segment whole{0, static_cast<int32_t>(most_words)};
      multiplier_.find_excess(of_padding({&whole, 1}), problem.weight_zero_point, &padding_excess_);
    }
  }
  if (problem.weights == nullptr) return;
  constant_ = problem.streams_weights() ? allocate_among_others(bytes_) : allocate(bytes_);
  for (Entry& entry : entries_) {
    pack(problem.weights, nullptr, entry, constant_.get());
    entry.light.weights = std::vector<int8_t>();
    entry.bias = std::vector<int32_t>();
    poll_interrupt();
  }
  packer_.reset();
  padding_ = std::vector<uint32_t>();
}

void PanelWeights::add_entry(const Convolution& problem, const Panel& panel) {
  Entry entry{panel, bytes_, static_cast<int32_t>(packer_->words()),
              std::vector<int32_t>(panel.lanes)};
  pack_bias(problem, panel, reinterpret_cast<std::byte*>(entry.bias.data()));
  if (is_light(form_)) {
    std::vector<int16_t> wide(entry.words * panel.lanes * values_per_word(form_));
    packer_->pack(problem.weights, panel, reinterpret_cast<std::byte*>(wide.data()));
    entry.light = lighten(std::move(wide), panel.lanes, form_);
    entry.words += static_cast<int32_t>(entry.light.repeated_words.size() * words_per_step(form_));
  }
  const int64_t lane_bytes = kWordBytes + entry.words * weight_bytes_per_word(form_);
  bytes_ = checked_add(bytes_, round_up(panel.lanes * lane_bytes, kAlignment));
  entries_.push_back(std::move(entry));
}

Product PanelWeights::of_padding(std::span<const Segment> segments) const {
  return {.input = reinterpret_cast<const std::byte*>(padding_.data()),
          .windows = {kZeros, 1},
          .segments = segments,
          .initial = reinterpret_cast<const std::byte*>(kZeros),
          .excess = &padding_excess_};
}

void PanelWeights::pack(const void* weights, const void* bias, const Entry& entry,
                        std::byte* prepared) const {
  const Panel& panel = entry.panel;
  std::byte* initial = prepared + entry.offset;
  std::byte* packed = initial + panel.lanes * kWordBytes;
  if (is_light(form_)) {
    std::memcpy(packed, entry.light.weights.data(), entry.light.weights.size());
  } else {
    packer_->pack(weights, panel, packed);
  }

  uint32_t padding_sums[kMostPanelLanes] = {};
  const Segment whole{0, entry.words};
  if (!padding_.empty()) {
    Product product = of_padding(has_word_per_lane(form_) ? lane_segments_ : std::span(&whole, 1));
    product.weights = packed;
    product.sums = reinterpret_cast<std::byte*>(padding_sums);
    multiplier_.multiply[panel.vectors - 1](product);
  }
  uint32_t words[kMostPanelLanes];
  std::copy(entry.bias.begin(), entry.bias.end(), words);
  if (run_time_bias_) pack_bias(*run_time_bias_, bias, panel, reinterpret_cast<std::byte*>(words));
  for (int64_t lane = 0; lane < panel.lanes; ++lane) words[lane] -= padding_sums[lane];
  std::memcpy(initial, words, panel.lanes * kWordBytes);
}

const std::byte* PanelWeights::prepare(const Arguments& arguments, std::byte* scratch) const {
  if (constant_) return constant_.get();
  const void* bias = run_time_bias_ ? arguments.inputs[2] : nullptr;
  const int64_t panels = std::ssize(entries_);
  for_each_range(arguments.workers, panels, bytes_ / panels, [&](int64_t begin, int64_t end, int) {
    for (int64_t i = begin; i < end; ++i) pack(arguments.inputs[1], bias, entries_[i], scratch);
  });
  return scratch;
}

std::shared_ptr<const PanelWeights> share_panel_weights(const Convolution& problem, Form form,
                                                        WeightOrder order,
                                                        std::span<const Panel> panels,
                                                        int32_t padding) {
  Recipe recipe = recipe_of("panels", problem, form, order, panels);
  recipe.add(padding);
  return share(problem.weights != nullptr ? problem.shelf : nullptr, recipe,
               [&] { return PanelWeights(problem, form, std::move(order), panels, padding); });
}

}  // namespace assay::kernels::conv
