#pragma once

#include <memory>

#include "kernels/conv/convolution.h"

namespace assay::kernels {

/// Along each axis, input `i` times tap `k` goes to output `i * stride + k * dilation - padding`.
/// This is also the gradient of a convolution by its input. Null as for make_convolution.
std::unique_ptr<Kernel> make_transposed_convolution(const Convolution& problem);

}  // namespace assay::kernels
