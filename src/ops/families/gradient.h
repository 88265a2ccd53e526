#pragma once

#include "ops/families/convolution.h"

namespace assay::ops {

/// The convolution whose gradient a checked node computes.
ConvolutionGeometry forward_geometry(const Site& site);

}  // namespace assay::ops
