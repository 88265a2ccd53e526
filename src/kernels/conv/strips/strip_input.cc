#include "kernels/conv/strips/strip_input.h"

#include <algorithm>

namespace assay::kernels::conv {
namespace {

bool reads_in_place(const Convolution& problem) {
  const ConvGeometry& geometry = problem.geometry;
  return problem.input == Element::kFloat32 &&
         geometry.input_pixels() * geometry.input_channels() < 1 << 28 &&
         std::none_of(
             geometry.axes.begin(), geometry.axes.end(),
             [](const ConvAxis& axis) { return axis.reads_padding(); });
}

int64_t pixel_bytes(const ConvGeometry& geometry, Form form) {
  return geometry.input_channels() * value_bytes(form);
}

Window staged(const ConvGeometry& geometry, Form form, int64_t rows) {
  return Window::staged(geometry, rows, pixel_bytes(geometry, form));
}

}  // namespace

StripInput::StripInput(const Convolution& problem, Form form, int64_t rows, ScratchLayout& scratch)
    : in_place_(reads_in_place(problem)),
      row_bytes_(problem.geometry.width().input * problem.geometry.input_channels() *
                 bytes_of(problem.input)),
      window_(in_place_ ? Window::in_place(problem.geometry, pixel_bytes(problem.geometry, form))
                        : staged(problem.geometry, form, rows)),
      windows_(window_.pixel_offsets(rows)),
      stager_(problem, form, window_),
      staged_at_(scratch.add(in_place_ ? 0 : window_.bytes())) {}

const std::byte* StripInput::read(const Task& task) const {
  if (!in_place_) {
    stager_.stage(task, task.rows, task.scratch + staged_at_);
    return task.scratch + staged_at_;
  }
  const auto& [depth, height, width] = window_.axes;
  return task.image + depth.input_at(task.plane, 0) * depth.pitch +
         height.input_at(task.first_row, 0) * height.pitch + width.input_at(0, 0) * width.pitch;
}

std::span<const std::byte> StripInput::rows_after(const Task& task) const {
  const ConvAxis& height = window_.axes[1].source;
  if (height.kernel < height.stride || window_.axes[0].source.input > 1) return {};
  const auto end_of = [&](int64_t rows) {
    return std::clamp<int64_t>(height.span(task.first_row + rows) - height.padding, 0,
                               height.input) *
           row_bytes_;
  };
  return {task.image + end_of(task.rows), task.image + end_of(2 * task.rows)};
}

int64_t staged_row_bytes(const ConvGeometry& geometry, Form form) {
  return Window::staged_row_bytes(geometry, pixel_bytes(geometry, form));
}

}  // namespace assay::kernels::conv
