#include "kernels/conv/geometry.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/sizes.h"

namespace assay::kernels {
namespace {

void set_tap_strides(const ConvGeometry& geometry, int64_t innermost, WeightLayout& layout) {
  layout.taps[2] = innermost;
  layout.taps[1] = layout.taps[2] * geometry.width().kernel;
  layout.taps[0] = layout.taps[1] * geometry.height().kernel;
}

// Returns how many taps went from the front. One always stays.
int64_t drop_idle_taps(ConvAxis& axis) {
  const int64_t last_origin = (axis.output - 1) * axis.stride - axis.padding;
  const int64_t first =
      std::clamp<int64_t>(-divide_down(last_origin, axis.dilation), 0, axis.kernel - 1);
  const int64_t last =
      std::clamp(divide_down(axis.input - 1 + axis.padding, axis.dilation), first, axis.kernel - 1);
  axis.kernel = last - first + 1;
  axis.padding -= first * axis.dilation;
  if (axis.kernel == 1) axis.dilation = 1;
  if (axis.output == 1) axis.stride = 1;
  return first;
}

}  // namespace

WeightLayout WeightLayout::outputs_first(const ConvGeometry& geometry) {
  WeightLayout layout{.output = geometry.taps() * geometry.inputs, .input = 1};
  layout.group = layout.output * geometry.outputs;
  set_tap_strides(geometry, geometry.inputs, layout);
  return layout;
}

WeightLayout WeightLayout::outputs_last(const ConvGeometry& geometry) {
  WeightLayout layout{.group = geometry.outputs, .output = 1, .input = geometry.output_channels()};
  set_tap_strides(geometry, layout.input * geometry.inputs, layout);
  return layout;
}

void simplify(ConvGeometry& geometry, WeightLayout& layout, int sole_axis) {
  std::vector<ConvAxis> axes;
  std::vector<int64_t> tap_strides;
  for (int i = 0; i < 3; ++i) {
    ConvAxis axis = geometry.axes[i];
    layout.start += drop_idle_taps(axis) * layout.taps[i];
    if (axis == ConvAxis{}) continue;
    if (axis.is_pointwise() && !axes.empty() && axes.back().is_pointwise()) {
      axes.back().input = axes.back().output *= axis.input;
    } else {
      axes.push_back(axis);
      tap_strides.push_back(layout.taps[i]);
    }
  }
  if (axes.empty()) {
    axes.emplace_back();
    tap_strides.push_back(0);
  }
  if (axes.front().is_pointwise()) {
    axes.front().input = axes.front().output *= geometry.batch;
    geometry.batch = 1;
  } else if (ConvAxis& front = axes.front(); sole_axis == 1 && geometry.batch > 1 &&
                                             geometry.output_pixels() == geometry.batch &&
                                             !front.reads_padding()) {
    // Images of one output each become the rows of one image, which share the weights' loads.
    front.stride = front.input;
    front.output = std::exchange(geometry.batch, 1);
    front.input *= front.output;
  }
  const size_t first = axes.size() == 1 ? sole_axis : 3 - axes.size();
  geometry.axes = {};
  std::copy(axes.begin(), axes.end(), geometry.axes.begin() + first);
  std::copy(tap_strides.begin(), tap_strides.end(), layout.taps.begin() + first);
}

}  // namespace assay::kernels
