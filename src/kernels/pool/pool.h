// TOSA's AVG_POOL2D and MAX_POOL2D, on [batch, height, width, channels].
#pragma once

#include <cstdint>
#include <memory>

#include "kernels/conv/geometry.h"
#include "kernels/element.h"
#include "kernels/kernel.h"

namespace assay::kernels {

struct Pool {
  enum class Kind { kAverage, kMaximum };

  Kind kind = Kind::kAverage;
  Element element = Element::kInt8;
  int64_t batch = 1;
  /// Without dilation. Each window holds at least one input.
  ConvAxis height;
  ConvAxis width;
  int64_t channels = 1;
  int32_t input_zero_point = 0;   // Of an integer average.
  int32_t output_zero_point = 0;  // Likewise.
  bool ignore_nan = false;        // In a float maximum.
};

/// One input and one output. Null unless the element is int8, int16 or float32.
std::unique_ptr<Kernel> make_pool(const Pool& pool);

}  // namespace assay::kernels
