#pragma once

#include "ops/call.h"

namespace assay::ops {

/// The loop of FFT2D and RFFT2D, for inputs that are magnitudes: every twiddle factor counts as
/// positive, and as at least the smallest normal number.
void sum_transform_magnitudes(const Call& call);

}  // namespace assay::ops
