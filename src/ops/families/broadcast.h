#pragma once

#include <span>

#include "ops/check.h"

namespace assay::ops {

/// broadcast_shape: an ERROR_IF unless the ranks are equal, and each pair of dimensions is too or
/// holds a 1.
Shape broadcast_shapes(const Check& check, const Shape& a, const Shape& b);

/// apply_broadcast: the offset in a tensor of `shape` that serves `offset` in one of `full`. The
/// shapes are aligned at their last axes.
inline int64_t broadcast_offset(std::span<const int64_t> full, std::span<const int64_t> shape,
                                int64_t offset) {
  int64_t result = 0;
  int64_t stride = 1;
  for (size_t back = 1; back <= shape.size(); ++back) {
    const int64_t extent = full[full.size() - back];
    if (shape[shape.size() - back] != 1) {
      result += offset % extent * stride;
      stride *= extent;
    }
    offset /= extent;
  }
  return result;
}

inline int64_t broadcast_offset(const Operand& output, const Operand& input, int64_t offset) {
  if (input.size() == output.size()) return offset;
  return input.size() == 1 ? 0 : broadcast_offset(output.shape(), input.shape(), offset);
}

}  // namespace assay::ops
