// TOSA's AVG_POOL2D and MAX_POOL2D, on [batch, height, width, channels].
#pragma once

#include <cstdint>
#include <memory>

#include "kernels/element.h"
#include "kernels/kernel.h"

namespace assay::kernels {

/// Output `o` covers the inputs from o * stride - padding, `window` of them. At least one exists.
struct PoolAxis {
  int64_t input = 1;
  int64_t output = 1;
  int64_t window = 1;
  int64_t stride = 1;
  int64_t padding = 0;
};

struct Pool {
  enum class Kind { kAverage, kMaximum };

  Kind kind = Kind::kAverage;
  Element element = Element::kInt8;
  int64_t batch = 1;
  PoolAxis height;
  PoolAxis width;
  int64_t channels = 1;
  int32_t input_zero_point = 0;   // Of an integer average.
  int32_t output_zero_point = 0;  // Likewise.
  bool ignore_nan = false;        // In a float maximum.
};

/// One input and one output. Null unless the element is int8, int16 or float32.
std::unique_ptr<Kernel> make_pool(const Pool& pool);

}  // namespace assay::kernels
