// Memory for packed weights. Large pages are filled with fewer faults, and streamed a fifth faster.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace assay::kernels::conv {

using AlignedBytes = std::shared_ptr<std::byte[]>;

/// Uninitialized. Throws std::bad_alloc.
AlignedBytes allocate(int64_t bytes);

/// The same for one of the many layers of a large network, which then share their large pages.
AlignedBytes allocate_among_others(int64_t bytes);

}  // namespace assay::kernels::conv
