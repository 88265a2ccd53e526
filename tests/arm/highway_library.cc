// What the kernels need of Highway's library, of which there is no build for the emulated CPUs.
#include <gtest/gtest.h>
#include <hwy/aligned_allocator.h>
#include <hwy/targets.h>
#include <sys/auxv.h>

#include <cstdlib>

#include "kernels/target.h"

namespace hwy {
namespace {

int64_t forced_targets = 0;

}  // namespace

int64_t SupportedTargets() {
  constexpr unsigned long kHasSve = 1 << 22;  // HWCAP_SVE, which only Arm's headers have.
  if (forced_targets != 0) return forced_targets;
  return HWY_STATIC_TARGET | ((getauxval(AT_HWCAP) & kHasSve) != 0 ? HWY_SVE : 0);
}

ChosenTarget& GetChosenTarget() {
  static ChosenTarget chosen;
  return chosen;
}

void SetSupportedTargetsForTest(int64_t targets) {
  forced_targets = targets;
  GetChosenTarget().DeInit();
}

void* AllocateAlignedBytes(size_t payload_size, AllocPtr /*alloc_ptr*/, void* /*opaque_ptr*/) {
  return std::aligned_alloc(HWY_ALIGNMENT, RoundUpTo(payload_size, HWY_ALIGNMENT));
}

void FreeAlignedBytes(const void* aligned_pointer, FreePtr /*free_ptr*/, void* /*opaque_ptr*/) {
  std::free(const_cast<void*>(aligned_pointer));
}

}  // namespace hwy

TEST(Target, IsTheOneThatTheCpuIsEmulatedFor) {
  EXPECT_STREQ(assay::kernels::active_target().c_str(), std::getenv("ASSAY_EXPECTED_TARGET"));
}
