#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "assay/tensor.h"

namespace assay::graph {

/// No level of TOSA allows more, so loops may keep an index on the stack.
inline constexpr int kMaxRank = 32;

/// The elements along the last axis that share one scale in a block-scaled tensor.
inline constexpr int64_t kBlockSize = 32;

/// Throws InputError on a negative dimension and LimitError on overflow.
int64_t element_count(std::span<const int64_t> shape);
size_t byte_count(DType dtype, std::span<const int64_t> shape);

struct TensorType {
  DType dtype = DType::kFloat32;
  Shape shape;
  /// If so, a float8_e8m0fnu scale for each block follows the elements in memory.
  bool block_scaled = false;

  int rank() const { return static_cast<int>(shape.size()); }
  int64_t size() const { return element_count(shape); }
  size_t bytes() const;

  bool operator==(const TensorType&) const = default;
};

/// `shape` with one position for each block.
Shape scale_shape(Shape shape);

bool has_unknown_dimension(std::span<const int64_t> shape);

/// Whether `shape` is `declared`, whose unknown dimensions match any.
bool matches(std::span<const int64_t> declared, std::span<const int64_t> shape);

/// "[1, ?, 3]" and "int8 [1, ?, 3]".
std::string to_string(std::span<const int64_t> shape);
std::string to_string(const TensorType& type);

}  // namespace assay::graph
