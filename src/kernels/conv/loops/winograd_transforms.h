// The transforms of Winograd's method for 3x3 kernels, in int16 and in float32.
//
// A square tile of inputs becomes as many positions. At each, channels are multiplied and summed as
// in a pointwise convolution, and the sums become a tile of outputs. For integers the weights'
// transform is scaled to whole numbers, and the outputs' undoes that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/element.h"

namespace assay::kernels::conv {

/// Tiles of 2 or 4 outputs a side with stride 1, or of 2 with stride 2.
struct WinogradShape {
  int64_t tile;
  int64_t stride;

  int64_t side() const { return (tile - 1) * stride + 3; }
  int64_t positions() const { return side() * side(); }
};

struct WinogradTile {
  int32_t window;  // Where its inputs start in the staged strip, in bytes.
  int32_t pixel;   // Its first output in the strip.
  int16_t rows;    // That lie inside the output.
  int16_t columns;
};

/// A square of vectors or of pixels. Pitches are in bytes.
struct Grid {
  std::byte* data;
  int64_t row_pitch;
  int64_t column_pitch;
};

/// Values by position, then by tile.
struct Transformed {
  std::byte* data;
  int64_t position_pitch;
  int64_t tile_pitch;
};

struct WinogradTransforms {
  /// From nine taps of `bytes` each, a whole number of vectors, to all positions.
  void (*weights)(const std::byte* taps, int64_t bytes, std::byte* positions);
  /// Of `to.tile_pitch` bytes of channels, a whole number of vectors.
  void (*inputs)(Grid staged, std::span<const WinogradTile> tiles, Transformed to);
  /// Of `from.tile_pitch` bytes of sums, to which `bias` is added.
  void (*outputs)(Transformed from, std::span<const WinogradTile> tiles, const std::byte* bias,
                  Grid to, int64_t pixel_pitch);
};

WinogradTransforms winograd_transforms(WinogradShape shape, bool is_float);

/// Whether all of `count` floats are numbers of a magnitude below 2^50, so that no transform can
/// overflow.
using ModerationTest = bool (*)(const void* values, int64_t count);

ModerationTest moderation_test(Element element);

}  // namespace assay::kernels::conv
