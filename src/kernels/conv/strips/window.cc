#include "kernels/conv/strips/window.h"

#include <numeric>

namespace assay::kernels::conv {

Window Window::staged(const ConvGeometry& geometry, int64_t rows, int64_t pixel_bytes) {
  const std::array<int64_t, 3> outputs = {1, rows, geometry.width().output};
  Window window;
  int64_t pitch = pixel_bytes;
  for (int i = 2; i >= 0; --i) {
    const ConvAxis& source = geometry.axes[i];
    const int64_t step =
        std::gcd(outputs[i] > 1 ? source.stride : 0, source.kernel > 1 ? source.dilation : 0);
    StagedAxis& axis = window.axes[i];
    axis = {.source = source, .step = step == 0 ? 1 : step, .pitch = pitch};
    axis.extent = axis.positions(outputs[i]);
    pitch *= axis.extent;
  }
  return window;
}

Window Window::in_place(const ConvGeometry& geometry, int64_t pixel_bytes) {
  Window window;
  int64_t pitch = pixel_bytes;
  for (int i = 2; i >= 0; --i) {
    const ConvAxis& source = geometry.axes[i];
    window.axes[i] = {.source = source, .step = 1, .extent = source.input, .pitch = pitch};
    pitch *= source.input;
  }
  return window;
}

std::vector<int32_t> Window::pixel_offsets(int64_t rows) const {
  const auto pitch = [](const StagedAxis& axis) {
    return axis.source.stride / axis.step * axis.pitch;
  };
  const int64_t row_pitch = rows > 1 ? pitch(axes[1]) : 0;
  const int64_t column_pitch = pitch(axes[2]);
  std::vector<int32_t> offsets;
  offsets.reserve(rows * axes[2].source.output);
  for (int64_t y = 0; y < rows; ++y) {
    for (int64_t x = 0; x < axes[2].source.output; ++x) {
      offsets.push_back(static_cast<int32_t>(y * row_pitch + x * column_pitch));
    }
  }
  return offsets;
}

int32_t Window::tap_offset(const std::array<int64_t, 3>& tap) const {
  int64_t offset = 0;
  for (int i = 0; i < 3; ++i) {
    offset += tap[i] * axes[i].source.dilation / axes[i].step * axes[i].pitch;
  }
  return static_cast<int32_t>(offset);
}

std::array<int64_t, 3> tap_at(const ConvGeometry& geometry, int64_t index) {
  const int64_t row = index / geometry.width().kernel;
  return {row / geometry.height().kernel, row % geometry.height().kernel,
          index % geometry.width().kernel};
}

}  // namespace assay::kernels::conv
