// benchdnn's notation for the shape of a convolution or deconvolution: "mb1ic16ih8oc32kh3ph1".
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "assay/tensor.h"

namespace assay::formats::benchdnn {

struct Axis {
  int64_t input = 0;
  int64_t output = 0;
  int64_t kernel = 0;
  int64_t stride = 1;
  /// Before the input. A negative one crops it.
  int64_t padding = 0;
  /// The inputs left out between two taps.
  int64_t gap = 0;

  int64_t dilation() const { return gap + 1; }
  int64_t extent() const { return (kernel - 1) * dilation() + 1; }
  int64_t padding_after() const { return (output - 1) * stride + extent() - input - padding; }

  bool operator==(const Axis&) const = default;
};

struct Descriptor {
  int64_t groups = 1;
  /// Whether it says "g", even "g1", which gives the weights' tag one more axis.
  bool has_groups = false;
  int64_t batch = 2;
  int64_t input_channels = 0;
  int64_t output_channels = 0;
  /// Depth, height and width, or the last one or two of them.
  std::vector<Axis> axes;
  std::string name;
  /// A deconvolution's axes are those of the convolution from its destination to its source.
  bool is_transposed = false;

  /// The shapes of the channels-last tensors.
  Shape source_shape() const;
  Shape weight_shape() const;
  Shape destination_shape() const;

  /// The weights of one output channel.
  int64_t products_per_output() const;

  /// Two for each product that reads no padding, as benchdnn counts.
  double operations() const;
};

/// Fills in what `text` leaves out as benchdnn does. Throws InputError.
Descriptor parse_descriptor(std::string_view text, bool is_transposed = false);

/// What follows the "n" of a descriptor, without its quotes.
std::string name_in(std::string_view text);

/// With every number, and without the name.
std::string full_form(const Descriptor& descriptor);

/// As benchdnn prints it: without defaults, with one axis for equal ones, and with the name.
std::string short_form(const Descriptor& descriptor);

}  // namespace assay::formats::benchdnn
