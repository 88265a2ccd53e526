#pragma once

#include <memory>

#include "kernels/conv/geometry.h"
#include "kernels/element.h"
#include "kernels/kernel.h"

namespace assay::kernels {

/// The gradient of a float convolution by its weights, which are laid out outputs first. The
/// kernel's inputs are the convolution's input and the gradient of its output.
std::unique_ptr<Kernel> make_weight_gradient(const ConvGeometry& forward, Element input,
                                             Element output, int threads);

}  // namespace assay::kernels
