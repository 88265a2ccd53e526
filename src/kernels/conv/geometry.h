// The shape of a convolution over channels-last tensors.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace assay::kernels {

/// Output `o` reads the inputs `o * stride + k * dilation - padding`, for each k below `kernel`.
/// Those outside the input count as zero. `padding` may be negative, and `output` any size.
struct ConvAxis {
  int64_t input = 1;
  int64_t output = 1;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t padding = 0;

  bool operator==(const ConvAxis&) const = default;

  /// The inputs from the first that `outputs` neighbouring outputs read to the last.
  int64_t span(int64_t outputs) const {
    return (outputs - 1) * stride + (kernel - 1) * dilation + 1;
  }
  int64_t padding_after() const { return span(output) - padding - input; }
  bool is_pointwise() const { return *this == ConvAxis{.input = input, .output = input}; }
  bool reads_padding() const { return padding > 0 || padding_after() > 0; }
};

/// The input is [batch, depth, height, width, groups * inputs], and the output alike.
struct ConvGeometry {
  int64_t batch = 1;
  std::array<ConvAxis, 3> axes;
  int64_t groups = 1;
  int64_t inputs = 1;   // Channels of one group.
  int64_t outputs = 1;  // Likewise.

  bool operator==(const ConvGeometry&) const = default;

  const ConvAxis& depth() const { return axes[0]; }
  const ConvAxis& height() const { return axes[1]; }
  const ConvAxis& width() const { return axes[2]; }

  int64_t taps() const { return depth().kernel * height().kernel * width().kernel; }
  bool is_pointwise() const { return std::ranges::all_of(axes, &ConvAxis::is_pointwise); }
  int64_t input_channels() const { return groups * inputs; }
  int64_t output_channels() const { return groups * outputs; }
  int64_t input_pixels() const { return batch * depth().input * height().input * width().input; }
  int64_t output_pixels() const {
    return batch * depth().output * height().output * width().output;
  }
};

/// Where each weight is, in elements, so that no operator has to reorder its weights.
struct WeightLayout {
  int64_t start = 0;
  int64_t group = 0;
  int64_t output = 0;
  std::array<int64_t, 3> taps{};
  int64_t input = 0;

  bool operator==(const WeightLayout&) const = default;

  int64_t offset_of(const std::array<int64_t, 3>& tap) const {
    return tap[0] * taps[0] + tap[1] * taps[1] + tap[2] * taps[2];
  }

  /// [groups * outputs, depth, height, width, inputs]
  static WeightLayout outputs_first(const ConvGeometry& geometry);
  /// [depth, height, width, inputs, groups * outputs]
  static WeightLayout outputs_last(const ConvGeometry& geometry);
};

/// Restates a convolution more simply: without taps that only ever read padding, and with
/// neighbouring pointwise axes as one. A sole remaining axis becomes axis `sole_axis`.
void simplify(ConvGeometry& geometry, WeightLayout& layout, int sole_axis);

}  // namespace assay::kernels
