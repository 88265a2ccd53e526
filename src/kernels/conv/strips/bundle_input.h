#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "kernels/conv/loops/bundles.h"
#include "kernels/conv/strips/schedule.h"
#include "kernels/conv/strips/stager.h"
#include "kernels/conv/strips/window.h"

namespace assay::kernels::conv {

/// Whether an input can lie below its zero point.
inline bool has_signed_inputs(const Convolution& problem) {
  return problem.input_zero_point != INT8_MIN;
}

/// The inputs of a strip in bundles of the size that suits their magnitudes.
class BundleInput {
 public:
  struct Staged {
    const BundleLoop* multiply;  // Null if the inputs are staged as pairs.
    BundleProduct product;       // Without its weights and sums.
  };

  BundleInput(const Convolution& problem, int64_t rows, ScratchLayout& scratch);

  Staged stage(const Task& task) const;

  /// For inputs that are staged as pairs: the segments of a window, and the weights to go with
  /// them.
  std::span<const Segment> pair_segments() const { return pair_segments_; }
  void widen_weights(std::span<const std::byte> weights, std::byte* to) const {
    loops_.widen_weights(weights, excess_factor_, to);
  }

 private:
  BytePixels pixels_of(const Task& task) const;
  /// The quickest size, or none if pairs are quicker.
  std::optional<int> choose_size(const BytePixels& pixels) const;
  /// Empty if there are too many.
  std::optional<std::span<const Repair>> list_repairs(std::span<const LoudBlock> loud, int size,
                                                      int64_t outputs, Repair* repairs) const;
  void find_excess(const int32_t* totals, int64_t outputs, int32_t* excess) const;

  const BundleLoops& loops_;
  int sizes_;
  double panels_;
  int64_t channels_;
  int64_t words_;  // Of a pixel.
  int64_t pitch_;  // Of a staged pixel.
  bool is_pointwise_;
  int32_t zero_point_;
  int32_t excess_factor_;  // How much larger the packed weights are than the true ones.
  Window window_;          // Of the pixels before they are bundled.
  Stager stager_;
  std::vector<int32_t> taps_;         // In pixels, from the start of a window.
  std::vector<int32_t> starts_;       // Of each output's window, in pixels.
  std::vector<int32_t> tap_offsets_;  // The same two in staged bytes.
  std::vector<int32_t> windows_;
  std::vector<int32_t> output_at_;  // For each staged pixel, whose window starts there, if any.
  std::vector<int8_t> half_weights_;
  std::vector<Segment> pair_segments_;
  int64_t most_repairs_;
  int64_t copy_at_;
  int64_t low_at_;
  int64_t high_at_;
  int64_t totals_at_;
  int64_t excess_at_;
  int64_t loud_at_;
  int64_t repairs_at_;
};

}  // namespace assay::kernels::conv
