#pragma once

#include "base/weight_store.h"
#include "formats/tosa/document.h"

namespace assay::formats::tosa {

/// A tensor's stored values as a graph holds them, with any scales. Throws GraphError if there are
/// too few.
Bytes constant_data(const TensorEntry& tensor, const Version& version, WeightStore* store);

}  // namespace assay::formats::tosa
