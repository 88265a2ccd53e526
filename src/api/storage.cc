#include "api/storage.h"

#include "graph/elements.h"

namespace assay::api {

Storage storage_of(DType dtype) {
  if (dtype == DType::kBool) return Storage::kBool;
  if (graph::numpy_lacks(dtype)) return Storage::kBits;
  if (is_float(dtype)) return Storage::kFloat;
  return graph::is_unsigned(dtype) ? Storage::kUnsigned : Storage::kSigned;
}

}  // namespace assay::api
