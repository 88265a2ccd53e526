// Tensors in files: .npy, or TOSA's .json. Errors name the file.
#pragma once

#include <string>

#include "assay/options.h"
#include "assay/tensor.h"
#include "base/bytes.h"

namespace assay::formats {

/// With the stated type and shape, but unpacked. Refuses mere bits that `wanted` does not take.
Tensor parse_tensor(const Bytes& file, const TensorInfo& wanted);

/// With the type and shape that the file states.
Tensor read_tensor(const std::string& path, const Limits& limits = {});

/// As `wanted`, by the rules of graph::fit. 4-bit and 6-bit floats may be packed along the last
/// axis.
Tensor read_tensor(const std::string& path, const TensorInfo& wanted, const Limits& limits = {});

/// As .npy, with 4-bit and 6-bit floats packed as TOSA's tools expect.
void write_tensor(const std::string& path, const TensorView& tensor);

}  // namespace assay::formats
