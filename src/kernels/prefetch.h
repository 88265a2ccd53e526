#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>

#include "base/sizes.h"

namespace assay::kernels {

/// Starts to fetch memory into the caches. It need not be readable.
inline void prefetch_line(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");  // GCC drops a loop that only prefetches.
}

inline void prefetch_bytes(const void* first, size_t bytes) {
  const size_t into_line = reinterpret_cast<uintptr_t>(first) % kAlignment;
  for (size_t at = 0; at < into_line + bytes && first != nullptr; at += kAlignment)
    prefetch_line(static_cast<const std::byte*>(first) + at);
}

/// The start of each array. The CPU notices by itself that the rest is being read.
template <std::ranges::contiguous_range... Arrays>
void prefetch_arrays(const Arrays&... arrays) {
  constexpr size_t kMostBytes = 1024;
  (prefetch_bytes(static_cast<const void*>(std::data(arrays)),
                  std::min(std::size(arrays) * sizeof(*std::data(arrays)), kMostBytes)),
   ...);
}

}  // namespace assay::kernels
