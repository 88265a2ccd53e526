// benchdnn's notation for the shape of a matrix product, such as "2x10x30:1x30x20".
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "assay/tensor.h"

namespace assay::formats::benchdnn {

/// It answers what a Descriptor does.
struct Matrices {
  /// [batch..., M, K] and [batch..., K, N]. A batch axis of 1 is broadcast.
  Shape source;
  Shape weights;
  std::string name;

  Shape source_shape() const { return source; }
  Shape weight_shape() const { return weights; }
  Shape destination_shape() const;

  int64_t products_per_output() const { return source.back(); }
  double operations() const;
};

/// Throws InputError.
Matrices parse_matrices(std::string_view text);

/// With the destination, and without the name.
std::string full_form(const Matrices& matrices);

/// As benchdnn prints it.
std::string short_form(const Matrices& matrices);

}  // namespace assay::formats::benchdnn
