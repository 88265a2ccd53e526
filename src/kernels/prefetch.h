#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "base/sizes.h"

namespace assay::kernels {

/// Starts to fetch memory into the caches. It need not be readable.
inline void prefetch_line(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");  // GCC drops a loop that only prefetches.
}

/// Collects memory to prefetch later.
class CacheLines {
 public:
  void add(const void* first, size_t bytes) {
    if (first == nullptr || bytes == 0) return;
    const auto start = reinterpret_cast<uintptr_t>(first);
    for (size_t at = 0; at < start % kAlignment + bytes; at += kAlignment) {
      const uintptr_t line = (start + at) / kAlignment;
      if (std::exchange(last_line_, line) == line) continue;
      addresses_.push_back(static_cast<const std::byte*>(first) + std::min(at, bytes - 1));
    }
  }

  /// The start of each array. The CPU notices by itself that the rest is being read.
  template <std::ranges::contiguous_range... Arrays>
  void add_arrays(const Arrays&... arrays) {
    constexpr size_t kMostBytes = 512;
    (add(static_cast<const void*>(std::data(arrays)),
         std::min(std::size(arrays) * sizeof(*std::data(arrays)), kMostBytes)),
     ...);
  }

  /// An address in each line.
  std::span<const void* const> list() const { return addresses_; }

 private:
  std::vector<const void*> addresses_;
  uintptr_t last_line_ = 0;
};

}  // namespace assay::kernels
