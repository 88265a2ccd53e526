// The geometry that convolutions and pools share.
#pragma once

#include <algorithm>
#include <span>

#include "base/sizes.h"
#include "ops/check.h"

namespace assay::ops {

/// How a kernel slides along one axis.
struct WindowAxis {
  int64_t input = 1;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_before = 0;
  int64_t pad_after = 0;

  int64_t outputs() const {
    return (input + pad_before + pad_after - (kernel - 1) * dilation - 1) / stride + 1;
  }

  /// Where `tap` of the window for `output` lies in the input; possibly in the padding.
  int64_t position(int64_t output, int64_t tap) const {
    return output * stride - pad_before + tap * dilation;
  }

  /// The taps of the window for `output` that lie inside the input are first_tap to end_tap.
  int64_t first_tap(int64_t output) const {
    return divide_up(std::max<int64_t>(-position(output, 0), 0), dilation);
  }
  int64_t end_tap(int64_t output) const {
    return std::min(kernel, divide_up(std::max<int64_t>(input - position(output, 0), 0), dilation));
  }
};

/// Applies TOSA's ERROR_IFs and level checks to a window, and returns the output's size.
int64_t check_window(Check& check, const WindowAxis& axis);

/// The same, but a negative pad is allowed, and crops the input.
int64_t check_cropping_window(Check& check, const WindowAxis& axis);

}  // namespace assay::ops
