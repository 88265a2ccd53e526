#include "arrays.h"

#include <nanobind/stl/string.h>

#include <map>
#include <optional>

#include "bindings.h"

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

int lend_bytes(PyObject* tensor, Py_buffer* buffer, int flags) {
  const std::span<std::byte> bytes = nb::inst_ptr<Tensor>(tensor)->bytes();
  return PyBuffer_FillInfo(buffer, tensor, bytes.data(), std::ssize(bytes), 0, flags);
}

// The GIL guards these, and they live as long as the process.
nb::handle array_type;
std::map<DType, nb::handle> numpy_dtypes;

}  // namespace

BorrowedArray::BorrowedArray(nb::handle object) {
  if (borrow(object)) return;
  const nb::object dense = helper("dense")(object);
  if (!borrow(dense[0])) throw nb::type_error("the array's memory cannot be read");
  const auto name = nb::cast<std::string>(dense[1]);
  is_opaque_ = name.starts_with("void");
  dtype_ = dtype_named(name).value_or(dtype_);
}

BorrowedArray::BorrowedArray(BorrowedArray&& other) noexcept
    : buffer_(std::exchange(other.buffer_, {})),
      dtype_(other.dtype_),
      shape_(std::move(other.shape_)),
      is_opaque_(other.is_opaque_) {}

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

void bind_arrays(nb::module_& module) {
  static const PyType_Slot kSlots[] = {{Py_bf_getbuffer, reinterpret_cast<void*>(lend_bytes)}, {}};
  nb::class_<Tensor>(module, "_Memory", "What an output's array views.", nb::type_slots(kSlots));
}

// nanobind's own arrays take twice as long to make, which a small network feels.
nb::object to_array(Tensor tensor) {
  const auto shape = nb::steal<nb::tuple>(PyTuple_New(std::ssize(tensor.shape())));
  for (size_t axis = 0; axis < tensor.shape().size(); ++axis) {
    PyTuple_SET_ITEM(shape.ptr(), axis, nb::int_(tensor.shape()[axis]).release().ptr());
  }
  if (!array_type) array_type = nb::object(nb::module_::import_("numpy").attr("ndarray")).release();
  const nb::object dtype = to_numpy_dtype(tensor.dtype());
  return array_type(shape, dtype, nb::cast(std::move(tensor)));
}

nb::object to_numpy_dtype(DType dtype) {
  nb::handle& known = numpy_dtypes[dtype];
  if (!known) known = helper("numpy_dtype")(to_str(name_of(dtype))).release();
  return nb::borrow(known);
}

nb::str to_str(std::string_view text) {
  return nb::steal<nb::str>(
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace"));
}

}  // namespace assay::python
