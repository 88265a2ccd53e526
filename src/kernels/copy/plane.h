// The innermost loops of a strided copy.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/copy/strided_copy.h"

namespace assay::kernels {

/// Rows and columns of contiguous chunks. Here strides count bytes.
struct Plane {
  CopyAxis rows;
  CopyAxis columns;
  int64_t chunk_bytes = 1;
};

using PlaneCopy = void (*)(Plane plane, const std::byte* source, std::byte* target);

/// The fastest loop for `plane`. It also serves the same plane with fewer rows.
PlaneCopy choose_plane_copy(const Plane& plane, int64_t element_bytes);

}  // namespace assay::kernels
