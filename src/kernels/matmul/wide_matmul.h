// Products of two int16 matrices, whose sums do not fit the lanes of the convolution kernels.
#pragma once

#include <cstdint>
#include <memory>

#include "kernels/kernel.h"

namespace assay::kernels {

/// [batch, rows, depth] times [batch, depth, columns], or with `transposed` [batch, columns,
/// depth].
struct WideMatmul {
  int64_t batch = 1;
  int64_t rows = 1;
  int64_t depth = 1;
  int64_t columns = 1;
  bool transposed = false;
};

/// The output is int64. Null if a sum could overflow 48 bits.
std::unique_ptr<Kernel> make_wide_matmul(const WideMatmul& matmul, int threads);

}  // namespace assay::kernels
