#pragma once

#include "ops/call.h"

namespace assay::ops {

/// The loop of FFT2D and RFFT2D, with every product taken as positive.
void sum_transform_magnitudes(const Call& call);

}  // namespace assay::ops
