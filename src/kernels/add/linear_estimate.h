#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "kernels/add/quantized_add.h"

namespace assay::kernels {

/// A QuantizedAdd in two multiplications, with a proof of when they are enough.
///
/// Let t = a * slopes[0] + b * slopes[1] + offset, which fits 32 bits. Before it is clamped, the
/// exact result is u >> shift for some u with t - doubt <= u <= t. So it is t >> shift wherever
/// the bits that the shift drops are worth `doubt` or more.
struct LinearEstimate {
  std::array<int32_t, 2> slopes;
  int32_t offset;
  int32_t doubt;
  int shift;
};

/// Empty if more than about one result in a thousand would be in doubt.
std::optional<LinearEstimate> estimate_linearly(const QuantizedAdd& add);

}  // namespace assay::kernels
