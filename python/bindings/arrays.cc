#include "arrays.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>

#include <optional>

#include "api/storage.h"

namespace assay::python {
namespace {

nb::object helper(const char* name) { return nb::module_::import_("assay._arrays").attr(name); }

// From the buffer protocol's letter for a native type.
std::optional<DType> dtype_of(const Py_buffer& buffer) {
  using enum DType;
  const std::string_view format = buffer.format;
  if (format.size() != 1) return std::nullopt;
  const auto is = [&](std::string_view letters) { return letters.find(format) != letters.npos; };
  const auto sized = [&](std::initializer_list<DType> dtypes) -> std::optional<DType> {
    for (const DType dtype : dtypes) {
      if (std::cmp_equal(size_of(dtype), buffer.itemsize)) return dtype;
    }
    return std::nullopt;
  };
  if (is("bhilq")) return sized({kInt8, kInt16, kInt32, kInt64});
  if (is("BHILQ")) return sized({kUint8, kUint16, kUint32, kUint64});
  if (is("efd")) return sized({kFloat16, kFloat32, kFloat64});
  return is("?") ? sized({kBool}) : std::nullopt;
}

nb::dlpack::dtype dlpack_type(DType dtype) {
  using Code = nb::dlpack::dtype_code;
  constexpr Code kCodes[] = {Code::Bool, Code::Int, Code::UInt, Code::Float, Code::UInt};
  const Code code = kCodes[static_cast<int>(api::storage_of(dtype))];
  return {static_cast<uint8_t>(code), static_cast<uint8_t>(8 * size_of(dtype)), 1};
}

}  // namespace

BorrowedArray::BorrowedArray(nb::handle object) {
  if (borrow(object)) return;
  const nb::object dense = helper("dense")(object);
  if (!borrow(dense[0])) throw nb::type_error("the array's memory cannot be read");
  dtype_ = dtype_named(nb::cast<std::string>(dense[1])).value_or(dtype_);
}

BorrowedArray::BorrowedArray(BorrowedArray&& other) noexcept
    : buffer_(std::exchange(other.buffer_, {})),
      dtype_(other.dtype_),
      shape_(std::move(other.shape_)) {}

BorrowedArray::~BorrowedArray() { PyBuffer_Release(&buffer_); }

bool BorrowedArray::borrow(nb::handle object) {
  if (PyObject_GetBuffer(object.ptr(), &buffer_, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) != 0) {
    PyErr_Clear();
    buffer_ = {};
    return false;
  }
  const std::optional<DType> dtype = dtype_of(buffer_);
  if (!dtype) {
    PyBuffer_Release(&buffer_);
    return false;
  }
  dtype_ = *dtype;
  shape_.assign(buffer_.shape, buffer_.shape + buffer_.ndim);
  return true;
}

nb::object to_array(Tensor tensor) {
  auto* owned = new Tensor(std::move(tensor));
  const nb::capsule owner(owned,
                          [](void* pointer) noexcept { delete static_cast<Tensor*>(pointer); });
  const std::vector<size_t> shape(owned->shape().begin(), owned->shape().end());
  const DType dtype = owned->dtype();
  const nb::object array = nb::ndarray<nb::numpy>(owned->bytes().data(), owned->shape().size(),
                                                  shape.data(), owner, nullptr, dlpack_type(dtype))
                               .cast();
  const bool holds_bits = api::storage_of(dtype) == api::Storage::kBits;
  return holds_bits ? array.attr("view")(to_numpy_dtype(dtype)) : array;
}

nb::object to_numpy_dtype(DType dtype) { return helper("numpy_dtype")(to_str(name_of(dtype))); }

nb::str to_str(std::string_view text) {
  return nb::steal<nb::str>(
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace"));
}

}  // namespace assay::python
