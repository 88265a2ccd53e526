// Lays out buffers in one block of memory. It sees only sizes and lifetimes, never tensors.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace assay::runtime {

/// A buffer that is in use from step `first` through step `last`.
struct Lifetime {
  size_t bytes = 0;
  int first = 0;
  int last = 0;
};

struct ArenaLayout {
  /// Multiples of kAlignment, as is `bytes`.
  std::vector<size_t> offsets;
  size_t bytes = 0;
};

/// Buffers that are in use at the same step do not overlap.
ArenaLayout lay_out(std::span<const Lifetime> buffers);

}  // namespace assay::runtime
