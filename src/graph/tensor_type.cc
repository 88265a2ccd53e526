#include "graph/tensor_type.h"

#include <algorithm>

#include "base/fail.h"
#include "base/sizes.h"

namespace assay::graph {

int64_t element_count(std::span<const int64_t> shape) {
  int64_t count = 1;
  bool is_empty = false;
  for (const int64_t dimension : shape) {
    is_empty |= dimension == 0;
    if (dimension < 0) fail<InputError>("shape {} has no definite size", to_string(shape));
    count = checked_multiply(count, std::max<int64_t>(dimension, 1));
  }
  if (!is_empty) return count;
  // No memory bounds the other dimensions of an empty tensor, yet strides are made of them.
  constexpr int64_t kMostBitsOfElement = 64;
  checked_multiply(count, kMostBitsOfElement);
  return 0;
}

size_t byte_count(DType dtype, std::span<const int64_t> shape) {
  return checked_multiply(element_count(shape), static_cast<int64_t>(size_of(dtype)));
}

size_t TensorType::bytes() const {
  return byte_count(dtype, shape) + (block_scaled ? size() / kBlockSize : 0);
}

Shape scale_shape(Shape shape) {
  if (!shape.empty() && shape.back() > 0) shape.back() /= kBlockSize;
  return shape;
}

bool has_unknown_dimension(std::span<const int64_t> shape) {
  return std::find(shape.begin(), shape.end(), kUnknownDimension) != shape.end();
}

bool matches(std::span<const int64_t> declared, std::span<const int64_t> shape) {
  return std::equal(declared.begin(), declared.end(), shape.begin(), shape.end(),
                    [](int64_t a, int64_t b) { return a == b || a == kUnknownDimension; });
}

std::string to_string(std::span<const int64_t> shape) {
  std::string text = "[";
  for (const int64_t dimension : shape) {
    if (text.size() > 1) text += ", ";
    text += dimension == kUnknownDimension ? "?" : std::to_string(dimension);
  }
  return text + "]";
}

std::string to_string(const TensorType& type) {
  return fmt::format("{}{} {}", type.block_scaled ? "block-scaled " : "", name_of(type.dtype),
                     to_string(type.shape));
}

}  // namespace assay::graph
