#pragma once

#include "kernels/conv/convolution.h"
#include "runtime/steps/step.h"

namespace assay::runtime {

/// Takes the RESCALE and the CLAMP that follow a convolution or a matrix product into `problem` and
/// `step`, as far as the kernels compute them exactly.
void absorb_tail(const Selection& selection, kernels::Convolution& problem, Step& step);

/// After that, takes in an addition of another tensor of the same shape, which becomes the step's
/// last input.
void absorb_residual(const Selection& selection, kernels::Convolution& problem, Step& step);

}  // namespace assay::runtime
