#include "kernels/conv/strips/window_runs.h"

#include <algorithm>

#include "base/sizes.h"

namespace assay::kernels::conv {

WindowSize::WindowSize(const ConvGeometry& geometry, Form form) {
  const bool taps_adjoin = geometry.groups == 1 && geometry.width().dilation == 1;
  const int64_t run = taps_adjoin ? geometry.width().kernel : 1;
  segments = geometry.taps() / run;
  words = segments * divide_up(run * geometry.inputs, values_per_step(form)) * words_per_step(form);
}

WindowRuns::WindowRuns(const Convolution& problem, Form form, const Window& window)
    : geometry_(problem.geometry), order_(problem.layout) {
  const int64_t per_word = values_per_word(form);
  int64_t end = -1;
  for (int64_t index = 0; index < geometry_.taps(); ++index) {
    const auto tap = tap_at(geometry_, index);
    const int32_t offset = window.tap_offset(tap);
    // A short strip leaves a gap after each plane.
    const bool starts_plane = tap[1] == 0 && tap[2] == 0;
    if (offset != end || starts_plane) {
      order_.align(values_per_step(form));
      segments_.push_back({offset, 0});
      places_.push_back({order_.size() / per_word, tap[1], 0});
    }
    order_.add_tap(tap, geometry_.inputs);
    end = offset + geometry_.inputs * value_bytes(form);
    const int64_t words = round_up(order_.size(), values_per_step(form)) / per_word;
    segments_.back().words = static_cast<int32_t>(words - places_.back().first_word);
    places_.back().last_row = tap[1];
  }
  order_.align(values_per_step(form));
}

std::vector<int32_t> WindowRuns::offsets_of(std::span<const int32_t> words) const {
  std::vector<int32_t> offsets;
  int64_t index = 0;
  for (const int32_t word : words) {
    while (word >= first_word(index) + segments_[index].words) ++index;
    offsets.push_back(
        static_cast<int32_t>(segments_[index].offset + (word - first_word(index)) * kWordBytes));
  }
  return offsets;
}

Chunk WindowRuns::row_without_padding(int64_t row) const {
  const ConvAxis& height = geometry_.height();
  const auto input_row = [&](int64_t k) {
    return row * height.stride + k * height.dilation - height.padding;
  };
  int64_t first = 0;
  int64_t end = std::ssize(places_);
  while (first + 1 < end && input_row(places_[first].last_row) < 0) ++first;
  while (first + 1 < end && input_row(places_[end - 1].first_row) >= height.input) --end;
  return {0, geometry_.width().output, first, end};
}

// Rows join the run before them if they need the same segments, or if it would not fill a tile.
std::vector<Chunk> WindowRuns::runs_without_padding(int64_t first_row, int64_t rows) const {
  constexpr int64_t kLeastPixels = 6;
  std::vector<Chunk> runs = {row_without_padding(first_row)};
  for (int64_t row = 1; row < rows; ++row) {
    Chunk next = row_without_padding(first_row + row);
    next.first_pixel = row * next.pixels;
    Chunk& run = runs.back();
    if (run.pixels >= kLeastPixels &&
        (run.first_segment != next.first_segment || run.end_segment != next.end_segment)) {
      runs.push_back(next);
    } else {
      run = {run.first_pixel, run.pixels + next.pixels,
             std::min(run.first_segment, next.first_segment),
             std::max(run.end_segment, next.end_segment)};
    }
  }
  return runs;
}

std::vector<Chunk> WindowRuns::chunks(int64_t first_row, int64_t rows, bool skips_padding) const {
  const Chunk whole{0, rows * geometry_.width().output, 0, std::ssize(segments_)};
  std::vector<Chunk> chunks;
  for (const Chunk& run :
       skips_padding ? runs_without_padding(first_row, rows) : std::vector{whole}) {
    const int64_t size =
        round_up(divide_up(run.pixels, divide_up(run.pixels, kChunkPixels)), kTileMultiple);
    for (int64_t done = 0; done < run.pixels; done += size) {
      chunks.push_back({run.first_pixel + done, std::min(size, run.pixels - done),
                        run.first_segment, run.end_segment});
    }
  }
  return chunks;
}

}  // namespace assay::kernels::conv
