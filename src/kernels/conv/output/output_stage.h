#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "kernels/conv/convolution.h"
#include "kernels/conv/output/float_scales.h"
#include "kernels/conv/weights/panel.h"

namespace assay::kernels::conv {

/// One panel's channels of consecutive pixels.
struct Block {
  std::byte* data;
  int64_t pitch;  // In bytes.
};

/// What turns sums into outputs.
struct Finish {
  int64_t panel_lanes;
  std::shared_ptr<const ScaleTable> scales;
  int64_t scales_pitch;  // From panel to panel. It is 0 if all channels have one scale.
  int32_t zero_point;
  double min;
  double max;
  std::shared_ptr<const FloatScales> float_scales;  // The same scales, or null.

  int64_t first_scale(const Panel& panel) const { return panel.index * scales_pitch; }

  bool has_float_scales(const Panel& panel) const {
    return float_scales && float_scales->is_exact[scales_pitch == 0 ? 0 : panel.index];
  }

  /// Whether a scaled sum only has to be clamped to 0..255, and then lowered by 128.
  bool is_plain_relu() const {
    return zero_point == INT8_MIN && min == INT8_MIN && max == INT8_MAX;
  }
};

/// Fewer do not pay for changing the direction of rounding.
inline constexpr int64_t kLeastPixelsForFloatScales = 8;

using FinishLoop = void (*)(const Finish&, const Panel&, Block sums, int64_t pixels, Block output);

/// For a lone pixel, whose sums lie `panel_lanes` apart. `output` is its first channel.
using PixelLoop = void (*)(const Finish&, std::span<const Panel>, std::byte* sums,
                           std::byte* output);

struct FinishLoops {
  FinishLoop block;  // It may read sums of three pixels too many.
  PixelLoop pixel;
};

/// For the active instruction set.
FinishLoops finish_loops(Element output, const Finish& finish);

/// Requantizes, clamps and stores sums.
class OutputStage {
 public:
  OutputStage(const Convolution& problem, std::span<const Panel> panels);

  /// The scratch memory that the sums of `pixels` may need.
  int64_t sums_bytes(int64_t pixels) const;

  /// The place of a panel at `pixel` of a strip.
  Block output_at(std::byte* strip, int64_t pixel, const Panel& panel) const {
    return {strip + pixel * pixel_bytes_ + panel.channel * element_bytes_, pixel_bytes_};
  }

  size_t panel_bytes(const Panel& panel) const { return panel.count * element_bytes_; }

  /// Where sums should go: straight to `output` if they are of its type.
  Block sums_for(const Panel& panel, Block output, std::byte* scratch) const;

  void finish(const Panel& panel, Block sums, int64_t pixels, Block output) const {
    if (sums.data != output.data || clamps_) loops_.block(finish_, panel, sums, pixels, output);
  }

  const Finish& rule() const { return finish_; }
  bool clamps() const { return clamps_; }

  /// Spares a matrix-vector product most of each panel's overhead.
  void finish_pixel(std::span<const Panel> panels, std::byte* sums, std::byte* output) const {
    loops_.pixel(finish_, panels, sums, output);
  }

 private:
  Finish finish_;
  FinishLoops loops_;
  int64_t element_bytes_;
  int64_t pixel_bytes_;
  bool clamps_;
};

}  // namespace assay::kernels::conv
