// The inner loop of 3x3 depthwise convolution. It slides along the rows of the input itself, and
// each column that it loads serves every output that reads it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/conv/geometry.h"
#include "kernels/element.h"

namespace assay::kernels::conv {

/// One panel of one strip. No more than one tap may lie in the padding at either end of a row.
struct Slide {
  ConvAxis height;
  ConvAxis width;
  int64_t pixel_bytes;
  const std::byte* padding;  // A whole row of it.
  int64_t first_row;
  int64_t rows;
  const std::byte* image;    // At the panel's first channel.
  const std::byte* weights;  // Column by column, each in whole words.
  const std::byte* initial;
  std::byte* sums;
  int64_t sums_pitch;
};

using SlideLoop = void (*)(const Slide&);

/// For int8 or float32, and a stride of 1 or 2 along the width.
SlideLoop slide_loop(Element input, int64_t stride, int64_t vectors);

}  // namespace assay::kernels::conv
