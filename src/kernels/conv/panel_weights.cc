#include "kernels/conv/panel_weights.h"

#include <cstring>
#include <utility>

#include "base/sizes.h"
#include "kernels/ranges.h"

namespace assay::kernels::conv {

PanelWeights::PanelWeights(const Convolution& problem, Form form, WeightOrder order,
                           std::span<const Panel> panels, int32_t padding)
    : packer_(problem, form, std::move(order)),
      multiplier_(multiplier_for(form)),
      panels_(panels.begin(), panels.end()),
      word_bytes_(weight_bytes_per_word(form)),
      panel_bytes_(
          round_up(panels.front().lanes * (kWordBytes + packer_.bytes_per_lane()), kAlignment)),
      bytes_(checked_multiply(panel_bytes_, std::ssize(panels))),
      biases_(panels.size() * 2 * multiplier_.lanes) {
  for (const Panel& panel : panels) {
    pack_bias(problem, panel,
              reinterpret_cast<std::byte*>(&biases_[panel.index * 2 * multiplier_.lanes]));
  }
  if (padding != 0 || form == Form::kCrossedPairs) {
    const auto words = static_cast<int32_t>(packer_.bytes_per_lane() / word_bytes_);
    const bool per_lane = has_word_per_lane(form);
    const uint32_t word =
        form == Form::kQuads ? (padding & 0xFF) * 0x01010101U : (padding & 0xFFFF) * 0x10001U;
    padding_.assign(per_lane ? panels.front().lanes : words, word);
    padding_segments_.assign(per_lane ? words : 1, {0, per_lane ? 1 : words});
  }
  if (problem.weights == nullptr) return;
  constant_ = allocate(bytes_);
  for (const Panel& panel : panels) pack(problem.weights, panel, constant_.get());
}

void PanelWeights::pack(const void* weights, const Panel& panel, std::byte* prepared) const {
  std::byte* initial = prepared + panel.index * panel_bytes_;
  std::byte* packed = initial + panel.lanes * kWordBytes;
  packer_.pack(weights, panel, packed);

  const int32_t zeros[kMostPanelLanes] = {};
  uint32_t excess[kMostPanelLanes] = {};
  if (!padding_.empty()) {
    multiplier_.multiply[panel.vectors - 1]({
        .input = reinterpret_cast<const std::byte*>(padding_.data()),
        .windows = {zeros, 1},
        .segments = padding_segments_,
        .weights = packed,
        .initial = reinterpret_cast<const std::byte*>(zeros),
        .cross_terms = zeros,
        .sums = reinterpret_cast<std::byte*>(excess),
    });
  }
  for (int64_t lane = 0; lane < panel.lanes; ++lane) {
    const uint32_t word = biases_[panel.index * 2 * multiplier_.lanes + lane] - excess[lane];
    std::memcpy(initial + lane * kWordBytes, &word, kWordBytes);
  }
}

const std::byte* PanelWeights::prepare(const Arguments& arguments, std::byte* scratch) const {
  if (constant_) return constant_.get();
  for_each_range(arguments.workers, std::ssize(panels_), panel_bytes_,
                 [&](int64_t begin, int64_t end, int) {
                   for (int64_t i = begin; i < end; ++i) {
                     pack(arguments.inputs[1], panels_[i], scratch);
                   }
                 });
  return scratch;
}

}  // namespace assay::kernels::conv
