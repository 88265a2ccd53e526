#pragma once

#include <cstdint>
#include <memory>

#include "kernels/conv/convolution.h"

namespace assay::kernels {

/// The geometry of [batch, rows, depth] times [batch, depth, columns]: a pointwise convolution.
ConvGeometry matmul_geometry(int64_t batch, int64_t rows, int64_t depth, int64_t columns);

/// As make_convolution, but each image of the batch has weights of its own, one set after the
/// other.
std::unique_ptr<Kernel> make_matmul(Convolution problem);

}  // namespace assay::kernels
