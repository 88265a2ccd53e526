#include "kernels/conv/strips/stager.h"

#include <algorithm>
#include <cstring>

#include "base/sizes.h"

namespace assay::kernels::conv {

int32_t staging_offset(const Convolution& problem, Form form) {
  return value_bytes(form) == 1 ? multiplier_for(form).quad_offset : problem.input_zero_point;
}

Stager::Stager(const Convolution& problem, Form form, const Window& window)
    : window_(window),
      convert_(run_converter(problem.input, form)),
      channels_(problem.geometry.input_channels()),
      pixel_bytes_(channels_ * bytes_of(problem.input)),
      is_pointwise_(problem.geometry.is_pointwise()),
      columns_(inside(window.axes[2], 0, window.axes[2].extent)),
      offset_(staging_offset(problem, form)),
      padding_(static_cast<std::byte>(problem.input_zero_point - offset_)) {}

Stager::Inside Stager::inside(const StagedAxis& axis, int64_t first_output, int64_t positions) {
  const auto first_from = [&](int64_t input) {
    return std::clamp<int64_t>(-divide_down(axis.input_at(first_output, 0) - input, axis.step), 0,
                               positions);
  };
  return {first_from(0), first_from(axis.source.input)};
}

void Stager::pad(std::byte* to, int64_t bytes) const {
  if (bytes > 0) std::memset(to, static_cast<int>(padding_), bytes);
}

void Stager::stage_rows(const std::byte* from, int64_t rows, std::byte* to) const {
  const StagedAxis& height = window_.axes[1];
  const StagedAxis& width = window_.axes[2];
  const int64_t row_pitch = height.step * width.source.input * pixel_bytes_;
  const int64_t pixels = columns_.end - columns_.begin;
  if (pixels == width.source.input && pixels == width.extent) {
    const int64_t length = pixels * channels_;
    convert_(
        height.step == 1 ? Runs{from, 0, 1, rows * length} : Runs{from, row_pitch, rows, length},
        offset_, to);
    return;
  }
  Runs runs = width.step == 1 ? Runs{nullptr, 0, 1, pixels * channels_}
                              : Runs{nullptr, width.step * pixel_bytes_, pixels, channels_};
  pad(to, columns_.begin * width.pitch);
  for (int64_t row = 0; row < rows; ++row, to += height.pitch) {
    if (pixels > 0) {
      runs.from = from + row * row_pitch + width.input_at(0, columns_.begin) * pixel_bytes_;
      convert_(runs, offset_, to + columns_.begin * width.pitch);
    }
    // The padding after one row adjoins that before the next.
    const int64_t end = width.extent + (row + 1 < rows ? columns_.begin : 0);
    pad(to + columns_.end * width.pitch, (end - columns_.end) * width.pitch);
  }
}

void Stager::stage(const Task& task, int64_t rows, std::byte* to) const {
  // A segment is rounded up to whole steps. What it reads too much must be a possible input.
  constexpr int64_t kStepBytes = 2 * kWordBytes;
  const auto& [depth, height, width] = window_.axes;
  if (is_pointwise_) {
    const int64_t row = task.plane * height.source.input + task.first_row;
    convert_(
        {task.image + row * width.extent * pixel_bytes_, 0, 1, rows * width.extent * channels_},
        offset_, to);
    return pad(to + rows * height.pitch, kStepBytes);
  }
  const int64_t positions = height.positions(rows);
  const Inside rows_inside = inside(height, task.first_row, positions);
  for (int64_t position = 0; position < depth.extent; ++position, to += depth.pitch) {
    const int64_t plane = depth.input_at(task.plane, position);
    const auto [begin, end] = depth.is_inside(plane) ? rows_inside : Inside{0, 0};
    pad(to, begin * height.pitch);
    if (begin < end) {
      const int64_t row = plane * height.source.input + height.input_at(task.first_row, begin);
      stage_rows(task.image + row * width.source.input * pixel_bytes_, end - begin,
                 to + begin * height.pitch);
    }
    pad(to + end * height.pitch, (positions - end) * height.pitch + kStepBytes);
  }
}

}  // namespace assay::kernels::conv
