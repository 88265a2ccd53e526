// The geometry of operators, as the kernels take it.
#pragma once

#include <optional>

#include "kernels/conv/geometry.h"
#include "ops/families/convolution.h"

namespace assay::cpu {

kernels::ConvAxis kernel_axis(const ops::WindowAxis& axis);
kernels::ConvGeometry kernel_geometry(const ops::ConvolutionGeometry& source);

/// Of a MATMUL or MATMUL_T without empty operands. The only broadcast that kernels have is of one
/// right-hand matrix to all, and for any other it is empty.
std::optional<kernels::ConvGeometry> product_geometry(const graph::Graph& graph,
                                                      const graph::Node& node);

}  // namespace assay::cpu
