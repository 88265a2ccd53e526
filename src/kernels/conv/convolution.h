// Convolutions of every kind. docs/internals/kernels.md describes the variants and their bounds.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/shelf.h"
#include "kernels/add/residual.h"
#include "kernels/conv/geometry.h"
#include "kernels/element.h"
#include "kernels/kernel.h"
#include "kernels/requantize.h"

namespace assay::kernels {

/// sum = bias + the sum of (input - input_zero_point) * (weight - weight_zero_point)
///
/// Integer inputs are int8 or int16, and their weights int8. Their sums wrap at `sum_bits`, and are
/// stored as int32 or int64, or else requantized to int8, int16 or int32.
/// Float inputs have weights of their own type. They are summed in float32, and stored as any
/// float.
struct Convolution {
  ConvGeometry geometry;
  Element input = Element::kInt8;
  Element output = Element::kInt32;

  /// Read only while the kernel is made. If null, they are its second input.
  const void* weights = nullptr;
  WeightLayout layout;
  /// One for each output channel, or none. A double holds any bias exactly.
  std::vector<double> bias;
  /// Instead, the bias may be the third input, where the weights are the second. Not for 48 bits.
  struct RunTimeBias {
    Element element;
    bool per_channel;
  };
  std::optional<RunTimeBias> run_time_bias;
  int32_t input_zero_point = 0;
  int32_t weight_zero_point = 0;
  int sum_bits = 32;  // Or 48.

  /// With a scale for each output channel. For 48-bit sums the multipliers have 16 bits, and for
  /// int32 outputs the scales are below 1/2.
  std::optional<Requantization> requantization;
  /// A NaN passes these.
  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();
  /// If given, it joins the outputs with the kernel's last input, after all of the above.
  Residual residual;
  /// TOSA's flag: the error of a float output may depend only on the inputs that it reads.
  bool local_bound = false;

  int threads = 1;
  /// Inside a network most values lie near the zero point, since their range was chosen for the
  /// largest that calibration saw. Only the speed depends on this.
  bool expects_small_inputs = false;
  /// Those of the network's other layers, which push this one's out of the caches.
  int64_t other_weight_bytes = 0;
  /// No other layer, and no turn of a loop, needs these weights again in the same run.
  bool reads_weights_once = false;
  /// Where kernels for other shapes of the input have left what they packed of these weights, and
  /// where this one leaves its own. It may be null.
  Shelf* shelf = nullptr;

  bool is_float() const { return input >= Element::kFloat16; }
  bool streams_weights() const { return other_weight_bytes > kMostCachedWeightBytes; }
  Element weight() const { return is_float() ? input : Element::kInt8; }
  double largest_bias() const;  // Infinite if it is not known.
};

/// Packs the weights for the cheapest variant that is exact on `problem`, or only the one named.
/// Null if there is none. In a large network, a layer keeps the variant that its shelf has weights
/// for, since a second copy of them would cost more than a variant that is a little slower.
std::unique_ptr<Kernel> make_convolution(Convolution problem, std::string_view variant = {});

std::vector<std::string_view> convolution_variants();

}  // namespace assay::kernels
