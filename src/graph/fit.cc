#include "graph/fit.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/text.h"
#include "graph/elements.h"
#include "graph/tensor_type.h"

namespace assay::graph {
namespace {

bool is_given_as_bits(DType given, DType wanted) {
  return numpy_lacks(wanted) && is_unsigned(given) && size_of(given) == size_of(wanted);
}

std::string_view layout_remedy(const Shape& shape, const Shape& wanted) {
  if (wanted.size() < 3 || shape.size() != wanted.size()) return "";
  Shape moved = shape;
  std::rotate(moved.begin() + 1, moved.begin() + 2, moved.end());
  if (matches(wanted, moved)) return "; it looks channels-first: transpose it to channels-last";
  moved = shape;
  std::rotate(moved.begin() + 1, moved.end() - 1, moved.end());
  return matches(wanted, moved) ? "; it looks channels-last: transpose it to channels-first" : "";
}

[[noreturn]] void refuse(const TensorView& tensor, int64_t offset, DType dtype,
                         std::string_view remedy) {
  fail<InputError>("the type must be {}, but is {}, and the value {} at {} does not fit; {}",
                   name_of(dtype), name_of(tensor.dtype),
                   load_real(tensor.dtype, tensor.data, offset),
                   to_string(coordinates(tensor.shape, offset)), remedy);
}

int64_t whole_value(const TensorView& tensor, int64_t offset, DType dtype) {
  const double real = load_real(tensor.dtype, tensor.data, offset);
  if (real != std::trunc(real)) refuse(tensor, offset, dtype, "quantize the data first");
  const bool is_int64 = !is_float(tensor.dtype) && !is_unsigned(tensor.dtype);
  if (is_int64 || (real >= -0x1p63 && real < 0x1p63)) {
    const int64_t value = is_float(tensor.dtype) ? static_cast<int64_t>(real)
                                                 : load_integer(tensor.dtype, tensor.data, offset);
    if (value >= lowest_integer(dtype) && value <= highest_integer(dtype)) return value;
  }
  refuse(tensor, offset, dtype,
         fmt::format("bring the data into {}..{}", lowest_integer(dtype), highest_integer(dtype)));
}

}  // namespace

Shape fit_shape(std::span<const int64_t> shape, const TensorInfo& wanted) {
  Shape given(shape.begin(), shape.end());
  if (!wanted.ranked || matches(wanted.shape, given)) return given;
  if (wanted.shape.empty() && given == Shape{1}) return {};
  Shape batched = given;
  batched.insert(batched.begin(), 1);
  if (matches(wanted.shape, batched)) return batched;
  // From the end, each axis of `wanted` takes the next given one if it can, and is else a
  // lacking 1.
  Shape restored(wanted.shape.size(), 1);
  size_t left = given.size();
  for (size_t axis = restored.size(); axis-- > 0 && left > 0;) {
    if (wanted.shape[axis] == given[left - 1] || wanted.shape[axis] == kUnknownDimension)
      restored[axis] = given[--left];
  }
  if (left == 0 && !given.empty() && matches(wanted.shape, restored)) return restored;
  fail<InputError>(
      "the shape must be {}, but is {}{}", to_string(wanted.shape), to_string(given),
      layout_remedy(given.size() < wanted.shape.size() ? batched : given, wanted.shape));
}

Tensor convert(const TensorView& tensor, DType dtype) {
  if (tensor.dtype == dtype || is_given_as_bits(tensor.dtype, dtype)) {
    return Tensor(TensorView{dtype, tensor.shape, tensor.data});
  }
  Tensor result(dtype, Shape(tensor.shape.begin(), tensor.shape.end()));
  std::byte* elements = result.bytes().data();
  for (int64_t i = 0, size = result.size(); i < size; ++i) {
    if (is_float(dtype)) {
      const double value = load_real(tensor.dtype, tensor.data, i);
      store_real(dtype, elements, i, value);
      if (std::isfinite(value) != std::isfinite(load_real(dtype, elements, i))) {
        refuse(tensor, i, dtype, "scale the data into that type's range");
      }
    } else {
      store_integer(dtype, elements, i, whole_value(tensor, i, dtype));
    }
  }
  return result;
}

void expect_takes_bits(DType held_as, const TensorInfo& wanted) {
  if (is_given_as_bits(held_as, wanted.dtype)) return;
  fail<InputError>(
      "the array holds {}-byte elements of no stated type, as NumPy saves bfloat16, float8 and "
      "int4, but {} is {}; "
      "convert them to float32 or int8 first",
      size_of(held_as), quote(wanted.name), name_of(wanted.dtype));
}

Tensor fit(const TensorView& tensor, const TensorInfo& wanted) {
  const Shape shape = fit_shape(tensor.shape, wanted);
  return convert({tensor.dtype, shape, tensor.data}, wanted.dtype);
}

Shape coordinates(std::span<const int64_t> shape, int64_t offset) {
  Shape index(shape.size());
  for (size_t axis = shape.size(); axis-- > 0;) {
    index[axis] = offset % shape[axis];
    offset /= shape[axis];
  }
  return index;
}

}  // namespace assay::graph
