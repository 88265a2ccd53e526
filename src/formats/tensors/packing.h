// Elements that files store without padding: int4, int48, and 4-bit and 6-bit floats. They form one
// little-endian bit stream, with the first element in the lowest bits.
#pragma once

#include "assay/tensor.h"
#include "base/bytes.h"

namespace assay::formats {

/// Whether a file holds such elements otherwise than memory does.
bool is_packed(DType dtype);

/// The bytes that `count` elements take in a file.
size_t packed_size(DType dtype, int64_t count);

/// `count` elements as they are held in memory, aligned. `packed` has at least their packed size.
/// Other types are not copied.
Bytes unpack(DType dtype, int64_t count, const Bytes& packed);

Bytes pack(const TensorView& tensor);

}  // namespace assay::formats
