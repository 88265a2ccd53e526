#include "backends/cpu/steps/geometry.h"

#include <algorithm>

#include "kernels/conv/matmul.h"

namespace assay::cpu {

kernels::ConvAxis kernel_axis(const ops::WindowAxis& axis) {
  return {axis.input, axis.outputs(), axis.kernel, axis.stride, axis.dilation, axis.pad_before};
}

kernels::ConvGeometry kernel_geometry(const ops::ConvolutionGeometry& source) {
  kernels::ConvGeometry geometry{.batch = source.batch,
                                 .groups = source.groups,
                                 .inputs = source.group_inputs,
                                 .outputs = source.group_outputs};
  std::ranges::transform(source.axes, geometry.axes.begin(), kernel_axis);
  return geometry;
}

std::optional<kernels::ConvGeometry> product_geometry(const graph::Graph& graph,
                                                      const graph::Node& node) {
  const graph::TensorType& left = graph.values[node.inputs[0]].type;
  const graph::TensorType& output = graph.values[node.outputs[0]].type;
  const int64_t depth = left.shape.back();
  const int64_t columns = output.shape.back();
  const int64_t all_rows = output.size() / columns;
  const int64_t batch = graph.values[node.inputs[1]].type.size() / (depth * columns);
  if (left.size() != all_rows * depth ||
      (batch != 1 && batch * output.shape.end()[-2] != all_rows)) {
    return std::nullopt;
  }
  return kernels::matmul_geometry(batch, all_rows / batch, depth, columns);
}

}  // namespace assay::cpu
