// Takes the stages of a fusion::Product into a kernel's problem and its step, as far as the kernels
// compute them exactly.
#pragma once

#include "backends/cpu/steps/step.h"
#include "fusion/product.h"
#include "kernels/conv/convolution.h"

namespace assay::cpu {

/// The RESCALEs and the CLAMP. Returns whether it took all that there are.
bool take_finish(const Selection& selection, const fusion::Product& product,
                 kernels::Convolution& problem, fusion::Group& step);

/// After all of those. The other tensor becomes the step's last input.
void take_residual(const Selection& selection, const fusion::Residual& residual,
                   kernels::Convolution& problem, fusion::Group& step);

/// Converters crop the input of a strided convolution to make its size divide. A kernel can read
/// the uncropped tensor instead, unless it would then find values where padding belongs.
void take_crop(const Selection& selection, const fusion::Crop& crop,
               kernels::ConvGeometry& geometry, fusion::Group& step);

}  // namespace assay::cpu
