// The vector loops that bring inputs into the form that is multiplied.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/conv/loops/multiply.h"
#include "kernels/element.h"

namespace assay::kernels::conv {

/// Equally spaced runs of elements, to be put one after the other.
struct Runs {
  const std::byte* from;
  int64_t pitch;  // In bytes.
  int64_t count;
  int64_t length;
};

/// Subtracts `offset` from integers. Writes up to a vector too far.
using ConvertRuns = void (*)(const Runs& runs, int32_t offset, std::byte* to);

ConvertRuns run_converter(Element input, Form form);

/// The pixels of one panel of a depthwise convolution, to be staged a word to a lane. An offset is
/// in bytes, and negative for padding.
struct LanePixels {
  const std::byte* from;
  std::span<const int64_t> rows;
  std::span<const int32_t> columns;  // One for each value of each word of a row.
  const std::byte* padding;          // A pixel of it.
  int64_t channels;
};

using ConvertLanes = void (*)(const LanePixels& pixels, std::byte* to);

ConvertLanes lane_converter(Element input, Form form, int64_t vectors);

/// What `value` of the input becomes there.
int32_t lane_value(int32_t value, Form form);

}  // namespace assay::kernels::conv
