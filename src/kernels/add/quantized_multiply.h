// The product of two quantized int8 tensors, as in a gate or a normalization.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "kernels/add/pairwise.h"
#include "kernels/kernel.h"

namespace assay::kernels {

/// A pair's value is (a - centres[0]) * (b - centres[1]).
struct QuantizedMultiply : Pairwise {
  std::array<int8_t, 2> centres{};
};

/// Null where make_pairwise is.
std::unique_ptr<Kernel> make_quantized_multiply(const QuantizedMultiply& multiply);

}  // namespace assay::kernels
