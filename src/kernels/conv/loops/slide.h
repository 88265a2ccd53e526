// The inner loops of 3x3 depthwise convolution. They slide along the rows of the input itself, and
// each column that they load serves every output that reads it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/conv/geometry.h"
#include "kernels/dot_products.h"

namespace assay::kernels::conv {

/// Some channels of one strip. The stride along the width is 1 or 2, and no more than one tap may
/// lie in the padding at either end of a row.
struct Slide {
  ConvAxis height;
  ConvAxis width;
  int64_t pixel_bytes;
  const std::byte* padding;  // A whole row of it.
  int64_t first_row;
  int64_t rows;
  const std::byte* image;    // At the first channel.
  const std::byte* weights;  // The starting sums, then column by column, each in whole words.
  std::byte* sums;
  int64_t sums_pitch;

  /// The input row that is `tap` taps below the first of output row `row`.
  const std::byte* input_row(int64_t row, int64_t tap) const {
    const int64_t y = row * height.stride + tap * height.dilation - height.padding;
    return y >= 0 && y < height.input ? image + y * width.input * pixel_bytes : padding;
  }
  std::byte* sums_row(int64_t row) const {
    return sums + (row - first_row) * width.output * sums_pitch;
  }
};

/// For one panel of int8 channels.
using ByteSlideLoop = void (*)(const Slide&);

template <bool kAddsDotProducts>
ByteSlideLoop pair_slide_loop(int64_t stride, int64_t vectors);
template <>
ByteSlideLoop pair_slide_loop<false>(int64_t stride, int64_t vectors);
template <>
ByteSlideLoop pair_slide_loop<true>(int64_t stride, int64_t vectors);

template <bool kAddsDotProducts>
ByteSlideLoop quad_slide_loop(int64_t stride, int64_t vectors);
template <>
ByteSlideLoop quad_slide_loop<false>(int64_t stride, int64_t vectors);
template <>
ByteSlideLoop quad_slide_loop<true>(int64_t stride, int64_t vectors);

/// Floats wait on memory, so they take a few columns at a time through many channels, which reads
/// nearly in order. The sums are the outputs.
struct FloatSlide : Slide {
  static constexpr int64_t kMostChannels = 256;
  static constexpr int64_t kCarryBytes = 4 * kMostChannels * sizeof(float);

  int64_t channels;       // A vector or more.
  int64_t weights_pitch;  // From one vector's to the next.
  float min;
  float max;
  std::byte* carry;  // For the sums that one group of columns leaves to the next.
};

using FloatSlideLoop = void (*)(const FloatSlide&);

FloatSlideLoop float_slide_loop(int64_t stride, bool clamps);

}  // namespace assay::kernels::conv
