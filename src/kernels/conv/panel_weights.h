#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/conv/packing.h"

namespace assay::kernels::conv {

/// The packed weights of all panels, each after the sums to start from. Constant weights are
/// packed once, and others into scratch memory by each run.
class PanelWeights {
 public:
  /// The products of a window of staged `padding` are taken out of the starting sums,
  /// which accounts for the input's zero point and for the weights' share of crossed pairs.
  PanelWeights(const Convolution& problem, Form form, WeightOrder order,
               std::span<const Panel> panels, int32_t padding);

  int64_t scratch_bytes() const { return constant_ ? 0 : bytes_; }

  /// Returns what `select` takes.
  const std::byte* prepare(const Arguments& arguments, std::byte* scratch) const;

  /// Points `product` at a panel's starting sums, and at its weights from `first_word` on.
  void select(const std::byte* prepared, const Panel& panel, int64_t first_word,
              Product& product) const {
    product.initial = prepared + panel.index * panel_bytes_;
    product.weights = product.initial + panel.lanes * (kWordBytes + first_word * word_bytes_);
  }

 private:
  void pack(const void* weights, const Panel& panel, std::byte* prepared) const;

  Packer packer_;
  Multiplier multiplier_;
  std::vector<Panel> panels_;
  int64_t word_bytes_;
  int64_t panel_bytes_;
  int64_t bytes_;
  std::vector<int32_t> biases_;  // A word for each lane of two vectors of each panel.
  // A window of nothing but padding, unless its products are zero.
  std::vector<uint32_t> padding_;
  std::vector<Segment> padding_segments_;
  AlignedBytes constant_;
};

}  // namespace assay::kernels::conv
