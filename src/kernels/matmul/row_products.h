// Products with matrices where they lie. It is for those that are not worth packing: tiny ones, and
// those that come at run time and meet few rows, such as a language model's cache.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/element.h"
#include "kernels/kernel.h"

namespace assay::kernels {

/// output[n, r, c] = the sum over k of (left[n, r, k] - left_zero_point) *
///     (right[starts[n] + k * depth_stride + c * column_stride] - right_zero_point)
struct RowProducts {
  Element element = Element::kFloat32;  // Or int8, whose sums are int32 and wrap.
  int64_t rows = 1;
  int64_t depth = 1;
  int64_t columns = 1;
  std::vector<int64_t> starts;
  int64_t depth_stride = 1;  // One of these two is 1.
  int64_t column_stride = 1;
  int32_t left_zero_point = 0;
  int32_t right_zero_point = 0;

  /// So many rows that meet the same matrix are multiplied together.
  static constexpr int64_t kMostSharingRows = 3;

  /// Whether a vector's lanes take columns, rather than places along the depth.
  bool is_across() const { return column_stride == 1 && (columns > 1 || depth_stride != 1); }

  /// Whether a matrix is done in about the time that a kernel with packed weights needs to start.
  bool is_tiny() const {
    constexpr int64_t kLanes = 8, kStepsToStart = 8, kMostSteps = 96;
    const int64_t steps =
        is_across() ? depth * divide_up(columns, kLanes) : columns * divide_up(depth, kLanes);
    return kStepsToStart + steps <= kMostSteps / divide_up(rows, kMostSharingRows);
  }

  /// Of one row in scratch memory.
  int64_t widened_bytes() const {
    return element == Element::kInt8 ? round_up(2 * (depth + 1), kAlignment) : 0;
  }
};

/// Inputs: left, right.
std::unique_ptr<Kernel> make_row_products(RowProducts products, int threads);

}  // namespace assay::kernels
