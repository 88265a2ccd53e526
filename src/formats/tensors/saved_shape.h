// The shape of values that were saved without one.
#pragma once

#include <algorithm>
#include <optional>

#include "assay/tensor.h"
#include "base/fail.h"
#include "graph/tensor_type.h"

namespace assay::formats {

inline std::optional<int64_t> known_count(const Shape& shape) {
  if (std::ranges::count(shape, kUnknownDimension) > 0) return std::nullopt;
  return graph::element_count(shape);
}

/// The shape of `wanted` that has `count` elements, if one does. Of two unknown sizes, a first
/// axis is a batch of 1. Throws InputError if that leaves several.
inline std::optional<Shape> shape_for(const TensorInfo& wanted, int64_t count) {
  if (!wanted.ranked) return Shape{count};
  Shape shape = wanted.shape;
  const auto unknown = [&] { return std::ranges::count(shape, kUnknownDimension); };
  if (unknown() > 1 && shape[0] == kUnknownDimension) shape[0] = 1;
  if (unknown() > 1) {
    fail<InputError>("a flat list cannot tell the sizes of {}; save a .npy with its shape",
                     graph::to_string(wanted.shape));
  }
  if (const auto open = std::ranges::find(shape, kUnknownDimension); open != shape.end()) {
    *open = 1;
    *open = count / std::max<int64_t>(graph::element_count(shape), 1);
  }
  return graph::element_count(shape) == count ? std::optional(shape) : std::nullopt;
}

}  // namespace assay::formats
