// NumPy's arrays as tensors, and back.
#pragma once

#include <nanobind/nanobind.h>

#include <string>
#include <string_view>

#include "assay/tensor.h"

namespace assay::python {

namespace nb = nanobind;

/// Borrows the memory of anything that NumPy can view; a copy is made only if it is not dense.
/// Making and destroying one needs the GIL.
class BorrowedArray {
 public:
  explicit BorrowedArray(nb::handle object);
  BorrowedArray(BorrowedArray&& other) noexcept;
  ~BorrowedArray();

  TensorView view() const { return {dtype_, shape_, buffer_.buf}; }
  /// Whether it is a `void` array, whose bits are viewed as unsigned integers.
  bool is_opaque() const { return is_opaque_; }

 private:
  bool borrow(nb::handle object);

  Py_buffer buffer_{};
  DType dtype_ = DType::kBool;
  Shape shape_;
  bool is_opaque_ = false;
};

/// The array takes over the tensor's memory.
nb::object to_array(Tensor tensor);

/// Copies of tensors or views.
template <class Arrays>
nb::list to_list(const Arrays& arrays) {
  nb::list list;
  for (const TensorView array : arrays) list.append(to_array(Tensor(array)));
  return list;
}

nb::object to_numpy_dtype(DType dtype);

/// A name from a file, which need not be UTF-8.
nb::str to_str(std::string_view text);

inline std::string to_string(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }
inline nb::bytes to_bytes(std::string_view text) { return nb::bytes(text.data(), text.size()); }

}  // namespace assay::python
