#pragma once

#include "assay/dtype.h"

namespace assay::api {

/// How an array library holds elements of size_of() bytes. kBits is for the floats that NumPy
/// lacks.
enum class Storage { kBool, kSigned, kUnsigned, kFloat, kBits };

Storage storage_of(DType dtype);

}  // namespace assay::api
