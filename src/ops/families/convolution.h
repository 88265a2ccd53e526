#pragma once

#include <array>

#include "base/function_ref.h"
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

/// Calls `visit(input element, weight element)` for each product in the sum of one output element.
void for_each_term(const Site& site, int64_t element, FunctionRef<void(int64_t, int64_t)> visit);

}  // namespace assay::ops
