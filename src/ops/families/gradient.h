#pragma once

#include <string_view>

#include "ops/families/convolution.h"

namespace assay::ops {

/// The gradients of a GROUPED_CONV. They take its attributes, and its layouts.
inline constexpr std::string_view kInputGradient = "CONV_INPUT_GRADIENT";
inline constexpr std::string_view kWeightGradient = "CONV_WEIGHT_GRADIENT";

/// The convolution whose gradient a checked node computes.
ConvolutionGeometry forward_geometry(const Site& site);

}  // namespace assay::ops
