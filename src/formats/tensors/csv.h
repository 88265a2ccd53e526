#pragma once

#include <cstdint>
#include <string>

#include "assay/tensor.h"

namespace assay::formats {

/// The numbers of a text file, between commas, semicolons or blanks, as the elements of `wanted`.
/// Its first unknown dimension follows from their count. Throws FileError, with the line.
Tensor read_csv(const std::string& path, const TensorInfo& wanted, int64_t file_limit);

}  // namespace assay::formats
