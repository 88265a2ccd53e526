// The sum of two quantized int8 tensors, as in a residual connection.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "kernels/add/pairwise.h"
#include "kernels/kernel.h"

namespace assay::kernels {

/// A pair's value is terms[0][a + 128] + terms[1][b + 128].
struct QuantizedAdd : Pairwise {
  /// What each value of an input adds to the sum, after all of its rescaling.
  using Terms = std::array<int32_t, 256>;

  std::array<Terms, 2> terms{};
};

/// Its `y` may be `a` or `b`. Empty unless both lists of terms are very nearly linear.
PairLoop quantized_add_loop(const QuantizedAdd& add);

/// Null where that loop or make_pairwise is.
std::unique_ptr<Kernel> make_quantized_add(const QuantizedAdd& add);

}  // namespace assay::kernels
