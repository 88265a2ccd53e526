// NumPy's .npy files, with TOSA's conventions for the types that NumPy lacks.
#pragma once

#include <string>

#include <functional>
#include "assay/tensor.h"
#include "base/bytes.h"

namespace assay::formats {

/// What a header says of the elements that follow it.
struct NpyLayout {
  DType dtype = DType::kUint8;
  bool big_endian = false;
  bool fortran_order = false;
  Shape shape;
  /// Whether the elements are mere bits, of a type that NumPy lacks.
  bool is_opaque = false;
};

bool is_npy(const Bytes& file);

NpyLayout npy_layout(const Bytes& file);

/// Takes either byte order and either axis order. Opaque elements of one or two bytes (V1, V2) come
/// as uint8 and uint16. Throws FileError.
Tensor read_npy(const Bytes& file);

/// An array as its entries along the first axis. Each is read when it is asked for, by the rules of
/// read_npy.
class NpyRows {
 public:
  using Reader = std::function<Bytes(size_t offset, size_t count)>;

  /// Throws FileError, also if the array has no axis.
  NpyRows(Reader read, size_t file_size);

  int64_t size() const { return size_; }
  /// Of one row.
  const NpyLayout& layout() const { return row_; }

  /// With `shape`, which has a row's number of elements.
  Tensor at(int64_t index, const Shape& shape) const;

 private:
  Reader read_;
  NpyLayout row_;
  int64_t size_ = 0;
  size_t start_ = 0;
  /// In Fortran order each row is spread over the whole file, which is then read at once.
  Bytes whole_;
};

/// What comes before the elements.
std::string npy_header(DType dtype, std::span<const int64_t> shape);

/// int4 is written as int8, int48 as int64, and narrow floats as their bits.
std::string write_npy(const TensorView& tensor);

}  // namespace assay::formats
