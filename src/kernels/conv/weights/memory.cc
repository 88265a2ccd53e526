#include "kernels/conv/weights/memory.h"

#include <hwy/aligned_allocator.h>
#include <sys/mman.h>

#include <new>
#include <utility>

#include "base/sizes.h"

namespace assay::kernels::conv {

AlignedBytes allocate(int64_t bytes) {
  AlignedBytes memory = hwy::AllocateAligned<std::byte>(bytes);
  if (!memory) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  constexpr int64_t kLargePage = 2 << 20;
  void* start = memory.get();
  if (size_t rest = bytes; std::align(kLargePage, kLargePage, start, rest) != nullptr)
    madvise(start, rest / kLargePage * kLargePage, MADV_HUGEPAGE);
#endif
  return memory;
}

AlignedBytes allocate_among_others(int64_t bytes) {
  constexpr int64_t kBlockBytes = 64 << 20;
  if (bytes > kBlockBytes / 8) return allocate(bytes);
  // A block lives as long as any of its parts.
  thread_local AlignedBytes::weak_type current;
  thread_local int64_t used = 0;
  AlignedBytes block = current.lock();
  if (!block || used + bytes > kBlockBytes) {
    current = block = allocate(kBlockBytes);
    used = 0;
  }
  return {block, block.get() + std::exchange(used, used + round_up(bytes, HWY_ALIGNMENT))};
}

}  // namespace assay::kernels::conv
