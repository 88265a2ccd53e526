#include "assay/tensor.h"

#include <algorithm>

#include "base/fail.h"
#include "graph/tensor_type.h"

namespace assay {

Tensor::Tensor(DType dtype, Shape shape)
    : dtype_(dtype), shape_(std::move(shape)), bytes_(graph::byte_count(dtype_, shape_)) {}

Tensor::Tensor(const TensorView& view)
    : dtype_(view.dtype), shape_(view.shape.begin(), view.shape.end()) {
  const auto* first = static_cast<const std::byte*>(view.data);
  bytes_.assign(first, first + graph::byte_count(dtype_, shape_));
}

size_t Tensor::count_of_size(size_t element_size) const {
  if (element_size != size_of(dtype_)) {
    fail<InputError>("a tensor of {} cannot be viewed as elements of {} bytes", name_of(dtype_),
                     element_size);
  }
  return bytes_.size() / element_size;
}

}  // namespace assay
