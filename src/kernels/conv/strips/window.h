// Where the inputs of a strip lie once they are staged: copied to scratch memory with their
// padding, in the form that is multiplied, and without rows and columns that no output reads.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernels/conv/geometry.h"

namespace assay::kernels::conv {

struct StagedAxis {
  ConvAxis source;
  int64_t step;    // In inputs, from one staged position to the next.
  int64_t extent;  // In staged positions, for a whole strip.
  int64_t pitch;   // In bytes.

  int64_t positions(int64_t outputs) const { return (source.span(outputs) - 1) / step + 1; }
  /// The input that is staged at `position` for the outputs from `first` on. It may be padding.
  int64_t input_at(int64_t first, int64_t position) const {
    return first * source.stride - source.padding + position * step;
  }
  bool is_inside(int64_t input) const { return input >= 0 && input < source.input; }
};

struct Window {
  /// For strips of `rows` output rows.
  static Window staged(const ConvGeometry& geometry, int64_t rows, int64_t pixel_bytes);
  /// What one more row of outputs adds to such a strip.
  static int64_t staged_row_bytes(const ConvGeometry& geometry, int64_t pixel_bytes) {
    return staged(geometry, 3, pixel_bytes).bytes() - staged(geometry, 2, pixel_bytes).bytes();
  }
  /// The input as it is, for a convolution that reads no padding.
  static Window in_place(const ConvGeometry& geometry, int64_t pixel_bytes);

  int64_t bytes() const { return axes[0].extent * axes[0].pitch; }
  /// Where the window of each pixel of `rows` rows starts.
  std::vector<int32_t> pixel_offsets(int64_t rows) const;
  int32_t tap_offset(const std::array<int64_t, 3>& tap) const;

  std::array<StagedAxis, 3> axes;
};

/// The place of tap number `index` along each axis.
std::array<int64_t, 3> tap_at(const ConvGeometry& geometry, int64_t index);

}  // namespace assay::kernels::conv
