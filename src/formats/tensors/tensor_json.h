#pragma once

#include <string_view>

#include "assay/tensor.h"

namespace assay::formats {

/// Reads TOSA's {"type": NumPy's name, "data": nested lists}. Throws FileError.
Tensor read_tensor_json(std::string_view text);

}  // namespace assay::formats
