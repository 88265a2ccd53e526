// What the direct kernel sums over for each pixel of a strip.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/conv/loops/multiply.h"
#include "kernels/conv/strips/window.h"
#include "kernels/conv/weights/packing.h"

namespace assay::kernels::conv {

inline constexpr int64_t kTileMultiple = 12;  // Of the rows of every form's tile.
inline constexpr int64_t kChunkPixels = 8 * kTileMultiple;

/// Pixels of a strip that are multiplied and finished together, and the segments that they need.
struct Chunk {
  int64_t first_pixel;
  int64_t pixels;
  int64_t first_segment;
  int64_t end_segment;
};

/// About what a WindowRuns would come to, for estimates.
struct WindowSize {
  WindowSize(const ConvGeometry& geometry, Form form);

  int64_t segments;
  int64_t words;
};

/// A pixel's window as runs of words. Taps that adjoin share a run, so that few channels waste
/// little on rounding.
class WindowRuns {
 public:
  WindowRuns(const Convolution& problem, Form form, const Window& window);

  /// Can be called once.
  WeightOrder take_order() { return std::move(order_); }

  std::span<const Segment> segments() const { return segments_; }
  int64_t first_word(int64_t segment) const { return places_[segment].first_word; }

  /// Where the ascending `words` lie in a window.
  std::vector<int32_t> offsets_of(std::span<const int32_t> words) const;

  /// Covers a strip. With `skips_padding`, chunks leave out the kernel's rows that lie in the
  /// padding above or below for all their pixels.
  std::vector<Chunk> chunks(int64_t first_row, int64_t rows, bool skips_padding) const;

 private:
  struct Place {
    int64_t first_word;
    int64_t first_row;  // Of the kernel.
    int64_t last_row;
  };

  Chunk row_without_padding(int64_t row) const;
  std::vector<Chunk> runs_without_padding(int64_t first_row, int64_t rows) const;

  ConvGeometry geometry_;
  WeightOrder order_;
  std::vector<Segment> segments_;
  std::vector<Place> places_;
};

}  // namespace assay::kernels::conv
