// The product of two quantized int8 tensors, as in a gate or a normalization.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "base/fixed_point.h"
#include "kernels/add/pairwise.h"
#include "kernels/kernel.h"

namespace assay::kernels {

/// y[i] = clamp(apply_scale((a[i] - centres[0]) * (b[i] - centres[1])) + zero_point).
struct QuantizedMultiply {
  int64_t count = 0;
  Repetitions repetitions;
  std::array<int8_t, 2> centres{};
  Scale scale;
  Rounding rounding = Rounding::kSingle;
  int32_t zero_point = 0;
  int8_t min = -128;
  int8_t max = 127;
};

/// Inputs: a, b. Output: y. Null where make_pairwise is.
std::unique_ptr<Kernel> make_quantized_multiply(const QuantizedMultiply& multiply);

}  // namespace assay::kernels
