#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/conv/weights/light_weights.h"
#include "kernels/conv/weights/packing.h"

namespace assay::kernels::conv {

/// The packed weights of all panels, each after the sums to start from. Constant weights are
/// packed once, and others into scratch memory by each run.
class PanelWeights {
 public:
  /// The products of a window of staged `padding` are taken out of the starting sums, which
  /// accounts for the input's zero point and for the weights' share of crossed pairs.
  PanelWeights(const Convolution& problem, Form form, WeightOrder order,
               std::span<const Panel> panels, int32_t padding);

  int64_t scratch_bytes() const { return constant_ ? 0 : bytes_; }

  /// Null unless they are packed already.
  const std::byte* constant() const { return constant_.get(); }

  /// Returns what the functions below take.
  const std::byte* prepare(const Arguments& arguments, std::byte* scratch) const;

  int64_t offset(const Panel& panel) const { return entries_[panel.index].offset; }
  const std::byte* initial(const std::byte* prepared, const Panel& panel) const {
    return prepared + offset(panel);
  }
  const std::byte* weights(const std::byte* prepared, const Panel& panel, int64_t word = 0) const {
    return initial(prepared, panel) +
           panel.lanes * (kWordBytes + word * weight_bytes_per_word(form_));
  }

  /// In a light form, the first words of the steps that follow the window again.
  std::span<const int32_t> repeated_words(const Panel& panel) const {
    return entries_[panel.index].light.repeated_words;
  }

 private:
  struct Entry {
    Panel panel;
    int64_t offset;
    int32_t words;
    std::vector<int32_t> bias;  // A word for each lane.
    LightWeights light;
  };

  void add_entry(const Convolution& problem, const Panel& panel);
  Product of_padding(std::span<const Segment> segments) const;
  void pack(const void* weights, const void* bias, const Entry& entry, std::byte* prepared) const;

  Form form_;
  std::optional<Convolution::RunTimeBias> run_time_bias_;
  std::optional<Packer> packer_;  // Empty once constant weights are packed.
  Multiplier multiplier_;
  std::vector<Entry> entries_;
  int64_t bytes_ = 0;
  // A window of nothing but padding, unless its products are zero.
  std::vector<uint32_t> padding_;
  int32_t padding_excess_ = 0;
  std::vector<Segment> lane_segments_;  // For the forms with a word for each lane.
  AlignedBytes constant_;
};

/// Takes them from the problem's shelf, if they are there.
std::shared_ptr<const PanelWeights> share_panel_weights(const Convolution& problem, Form form,
                                                        WeightOrder order,
                                                        std::span<const Panel> panels,
                                                        int32_t padding);

}  // namespace assay::kernels::conv
