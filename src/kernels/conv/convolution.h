// Convolutions of every kind. docs/kernels.md describes the variants and their bounds.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "kernels/conv/geometry.h"
#include "kernels/element.h"
#include "kernels/kernel.h"
#include "kernels/requantize.h"

namespace assay::kernels {

/// sum = bias + the sum of (input - input_zero_point) * (weight - weight_zero_point)
///
///   input     weights   sums                 output
///   int8      int8      int32, wrapping      int32, or int8 if requantized
///   int16     int8      int64                int64, or int16 if requantized
///   a float   the same  float32              any float, clamped
struct Convolution {
  ConvGeometry geometry;
  Element input = Element::kInt8;
  Element output = Element::kInt32;

  /// Read only while the kernel is made. If null, they are its second input.
  const void* weights = nullptr;
  WeightLayout layout;
  /// One for each output channel, or none. A double holds any bias exactly.
  std::vector<double> bias;
  int32_t input_zero_point = 0;
  int32_t weight_zero_point = 0;

  /// With a scale for each output channel. Those of int64 sums have 16-bit multipliers.
  std::optional<Requantization> requantization;
  /// A NaN passes these.
  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();
  /// TOSA's flag: the error of a float output may depend only on the inputs that it reads.
  bool local_bound = false;

  int threads = 1;

  bool is_float() const { return input >= Element::kFloat16; }
  Element weight() const { return is_float() ? input : Element::kInt8; }
};

/// The cheapest variant that is exact on `problem`, or only the one named. Null if there is none.
std::unique_ptr<Kernel> make_convolution(Convolution problem, std::string_view variant = {});

std::vector<std::string_view> convolution_variants();

}  // namespace assay::kernels
