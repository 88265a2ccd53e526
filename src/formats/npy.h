// NumPy's .npy files, with TOSA's conventions for the types that NumPy lacks.
#pragma once

#include <string>

#include "assay/tensor.h"
#include "base/bytes.h"

namespace assay::formats {

bool is_npy(const Bytes& file);

/// Takes either byte order and either axis order. Opaque elements of one or two bytes (V1, V2) come
/// as uint8 and uint16. Throws FileError.
Tensor read_npy(const Bytes& file);

/// int4 is written as int8, int48 as int64, and narrow floats as their bits.
std::string write_npy(const TensorView& tensor);

}  // namespace assay::formats
