// What the kernels need of Highway's library, for a program with one instruction set.
#include <hwy/aligned_allocator.h>
#include <hwy/targets.h>

#include <cstdlib>

#ifdef ASSAY_EXPECTED_TARGET
static_assert(HWY_STATIC_TARGET == ASSAY_EXPECTED_TARGET, "the flags chose another target");
#endif

namespace hwy {

int64_t SupportedTargets() { return HWY_STATIC_TARGET; }

void SetSupportedTargetsForTest(int64_t /*targets*/) {}

void* AllocateAlignedBytes(size_t payload_size, AllocPtr /*alloc_ptr*/, void* /*opaque_ptr*/) {
  return std::aligned_alloc(HWY_ALIGNMENT, RoundUpTo(payload_size, HWY_ALIGNMENT));
}

void FreeAlignedBytes(const void* aligned_pointer, FreePtr /*free_ptr*/, void* /*opaque_ptr*/) {
  std::free(const_cast<void*>(aligned_pointer));
}

}  // namespace hwy
