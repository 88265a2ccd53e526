// Constants of which a file stores only some blocks.
#pragma once

#include "formats/tflite/model.h"

namespace assay::formats::tflite {

/// All elements of a tensor with a `sparsity`. Throws FileError if its parts do not fit each other.
Bytes densify(const Tensor& tensor);

}  // namespace assay::formats::tflite
