// Resizing of [batch, height, width, channels]. The caller says which inputs each output row and
// column mixes, so the kernels serve any convention for coordinates.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "base/fixed_point.h"
#include "kernels/element.h"
#include "kernels/kernel.h"

namespace assay::kernels {

template <class Tap>
struct Resize {
  int64_t batch = 1;
  int64_t input_height = 1;
  int64_t input_width = 1;
  int64_t channels = 1;
  std::vector<Tap> rows;     // One for each of the output's.
  std::vector<Tap> columns;  // Likewise.

  /// Rows are counted through all images of the batch.
  int64_t output_rows() const { return batch * std::ssize(rows); }
  int64_t row_length() const { return std::ssize(columns) * channels; }
  const Tap& row_tap(int64_t output_row) const { return rows[output_row % rows.size()]; }
  /// Of the input image that `output_row` is made from.
  int64_t first_row(int64_t output_row) const {
    return output_row / std::ssize(rows) * input_height;
  }
};

/// A tap is the index of the input to copy.
std::unique_ptr<Kernel> make_nearest_resize(Resize<int64_t> resize, int64_t element_bytes);

/// Two inputs along an axis, and their weights.
template <class Weight>
struct LinearTap {
  int64_t first;
  int64_t second;
  Weight first_weight;
  Weight second_weight;
};

/// Takes a weighted sum to int8: apply_scale(sum) + zero_point, saturated.
struct ResizeScaling {
  Scale scale;
  Rounding rounding = Rounding::kSingle;
  int32_t zero_point = 0;
  bool ties_away = false;  // Lowers negative sums by one first.
};

/// From int8 to the int32 sums of weight times weight times input, or with `scaling` to int8.
struct IntegerResize : Resize<LinearTap<int32_t>> {
  std::optional<ResizeScaling> scaling;
};

std::unique_ptr<Kernel> make_integer_bilinear_resize(const IntegerResize& resize, int threads);

/// From int16 to int64 sums, or with `scaling`, whose multiplier is 1, to int16. The weights are at
/// most 2^14.
std::unique_ptr<Kernel> make_wide_bilinear_resize(const IntegerResize& resize);

using FloatResize = Resize<LinearTap<float>>;

/// Multiplies and adds in TFLite's order. The element is float32, or else int8, which is computed
/// as the uint8 that is 128 higher and rounded with ties going up.
std::unique_ptr<Kernel> make_float_bilinear_resize(const FloatResize& resize, Element element);

}  // namespace assay::kernels
