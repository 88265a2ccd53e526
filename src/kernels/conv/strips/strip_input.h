#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/conv/strips/schedule.h"
#include "kernels/conv/strips/stager.h"
#include "kernels/conv/strips/window.h"

namespace assay::kernels::conv {

/// The inputs of a strip as the rows of a matrix: staged, or where they lie if that changes
/// nothing.
class StripInput {
 public:
  StripInput(const Convolution& problem, Form form, int64_t rows, ScratchLayout& scratch);

  const Window& window() const { return window_; }
  std::byte padding() const { return stager_.padding(); }

  /// Returns what `windows` are counted from.
  const std::byte* read(const Task& task) const;

  /// The rows that the strip after this task's reads, and this one does not.
  std::span<const std::byte> rows_after(const Task& task) const;

  /// Where the window of each pixel of so many rows starts.
  std::span<const int32_t> windows(int64_t rows) const {
    return std::span(windows_).first(rows * window_.axes[2].source.output);
  }

 private:
  bool in_place_;
  int64_t row_bytes_;  // Of the input.
  Window window_;
  std::vector<int32_t> windows_;
  Stager stager_;
  int64_t staged_at_;
};

/// What one more row of outputs adds to a staged strip.
int64_t staged_row_bytes(const ConvGeometry& geometry, Form form);

}  // namespace assay::kernels::conv
