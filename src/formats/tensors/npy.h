// NumPy's .npy files, with TOSA's conventions for the types that NumPy lacks.
#pragma once

#include <string>

#include "assay/tensor.h"
#include "base/bytes.h"

namespace assay::formats {

/// What a header says of the elements that follow it.
struct NpyLayout {
  DType dtype = DType::kUint8;
  bool big_endian = false;
  bool fortran_order = false;
  Shape shape;
};

bool is_npy(const Bytes& file);

/// Takes either byte order and either axis order. Opaque elements of one or two bytes (V1, V2) come
/// as uint8 and uint16. Throws FileError.
Tensor read_npy(const Bytes& file);

/// An array as its entries along the first axis. Each is read when it is asked for, by the rules of
/// read_npy.
class NpyRows {
 public:
  /// Throws FileError, also if the array has no axis.
  explicit NpyRows(const Bytes& file);

  int64_t size() const { return size_; }
  const Shape& row_shape() const { return row_.shape; }

  /// If not, each row is spread over the whole file.
  bool is_contiguous() const { return !row_.fortran_order; }

  Tensor at(int64_t index) const;

 private:
  NpyLayout row_;
  int64_t size_ = 0;
  Bytes data_;
};

/// What comes before the elements.
std::string npy_header(DType dtype, std::span<const int64_t> shape);

/// int4 is written as int8, int48 as int64, and narrow floats as their bits.
std::string write_npy(const TensorView& tensor);

}  // namespace assay::formats
