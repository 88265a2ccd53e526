#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/kernel.h"

namespace assay::kernels {

/// clamp(float(sum - zero_point * filter_sum) * weight_scale * scale + bias), with each operation
/// rounded. A NaN passes the clamp.
struct DequantizeSums {
  int64_t rows = 1;
  int64_t rows_per_scale = 1;
  /// These three have a value for each channel. Without zero points, the first is empty.
  std::vector<int32_t> filter_sums;
  std::vector<float> weight_scales;
  std::vector<float> bias;
  /// Whether the two scales are multiplied with each other first.
  bool joins_scales = false;
  float min = 0;
  float max = 0;
};

/// Inputs: int32 sums, float32 scales, and any int32 zero points.
std::unique_ptr<Kernel> make_dequantize_sums(DequantizeSums dequantize);

}  // namespace assay::kernels
