// The inner loop of a depthwise convolution of int8 that has one output pixel, as in a streaming
// network. Each input is read once, so staging would only add work.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/conv/weights/panel.h"

namespace assay::kernels::conv {

struct LoneWindow {
  const std::byte* image;
  std::span<const int32_t> taps;  // In bytes. There is an even number of them.
  const std::byte* weights;       // Of the first panel: its starting sums, and a word for two taps.
  int64_t weights_pitch;
  std::span<const Panel> panels;
  std::byte* sums;
};

using LoneWindowLoop = void (*)(const LoneWindow&);

LoneWindowLoop lone_window_loop();

}  // namespace assay::kernels::conv
