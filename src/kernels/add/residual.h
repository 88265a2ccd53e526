// Additions that a convolution applies to its own outputs.
#pragma once

#include <cstdint>
#include <functional>

#include "kernels/add/quantized_add.h"

namespace assay::kernels {

/// Replaces `count` elements at `data` by their sums with those at `other`.
using Residual = std::function<void(void* data, const void* other, int64_t count)>;

/// `data` is the first operand. Empty where quantized_add_loop is.
Residual quantized_residual(const QuantizedAdd& add);

/// Of float32. The sums are clamped, and a NaN passes.
Residual float_residual(float min, float max);

}  // namespace assay::kernels
