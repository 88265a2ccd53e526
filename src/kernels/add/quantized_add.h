// The sum of two quantized int8 tensors, as in a residual connection.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "base/fixed_point.h"
#include "kernels/add/pairwise.h"
#include "kernels/kernel.h"

namespace assay::kernels {

/// y[i] = clamp(apply_scale(terms[0][a[i] + 128] + terms[1][b[i] + 128]) + zero_point).
struct QuantizedAdd {
  /// What each value of an input adds to the sum, after all of its rescaling.
  using Terms = std::array<int32_t, 256>;

  int64_t count = 0;
  Repetitions repetitions;
  std::array<Terms, 2> terms{};
  Scale scale;
  Rounding rounding = Rounding::kSingle;
  int32_t zero_point = 0;
  int8_t min = -128;
  int8_t max = 127;
};

/// Inputs: a, b. Output: y. Null unless both lists of terms are very nearly linear, and where
/// make_pairwise is.
std::unique_ptr<Kernel> make_quantized_add(const QuantizedAdd& add);

}  // namespace assay::kernels
