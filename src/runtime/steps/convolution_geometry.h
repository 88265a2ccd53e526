#pragma once

#include "kernels/conv/geometry.h"
#include "ops/families/convolution.h"

namespace assay::runtime {

/// An operator's geometry, as the kernels take it.
inline kernels::ConvGeometry kernel_geometry(const ops::ConvolutionGeometry& source) {
  kernels::ConvGeometry geometry{.batch = source.batch,
                                 .groups = source.groups,
                                 .inputs = source.group_inputs,
                                 .outputs = source.group_outputs};
  for (size_t i = 0; i < source.axes.size(); ++i) {
    const ops::WindowAxis& axis = source.axes[i];
    geometry.axes[i] = {axis.input,  axis.outputs(), axis.kernel,
                        axis.stride, axis.dilation,  axis.pad_before};
  }
  return geometry;
}

}  // namespace assay::runtime
