#pragma once

#include <array>

#include "ops/families/window.h"

namespace assay::ops {

/// The inputs of an operator with the trait kConvolution.
struct ConvolutionInput {
  enum Index { kInput, kWeight, kBias, kInputZp, kWeightZp };
};

/// Any convolution as a grouped one in three dimensions. The input is
/// [batch, depth, height, width, groups * group_inputs], and the output alike.
struct ConvolutionGeometry {
  int64_t batch = 1;
  /// The windows of a transposed convolution lie in its output, so `input` is the output's size.
  std::array<WindowAxis, 3> axes;
  int64_t groups = 1;
  int64_t group_inputs = 1;
  int64_t group_outputs = 1;
};

/// Of CONV2D_BLOCK_SCALED or an operator with the trait kConvolution, whose operands have the right
/// ranks.
ConvolutionGeometry convolution_geometry(const Site& site);

}  // namespace assay::ops
