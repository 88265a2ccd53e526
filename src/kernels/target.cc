#include "kernels/target.h"

#include <fmt/ranges.h>
#include <hwy/targets.h>

#include <atomic>

#include "base/fail.h"
#include "base/text.h"
#include "kernels/dot_products.h"

#if HWY_ARCH_X86
#include <cpuid.h>
#elif HWY_ARCH_ARM_A64 && HWY_OS_LINUX
#include <sys/auxv.h>
#endif

namespace assay::kernels {
namespace {

struct Target {
  int64_t bit;  // Highway's.
  bool adds_dot_products;

  std::string name() const {
    if (!adds_dot_products) return hwy::TargetName(bit);
    return HWY_ARCH_X86 ? "AVX_VNNI" : "NEON_DOT";
  }
};

bool can_add_dot_products([[maybe_unused]] int64_t bit) {
#ifdef ASSAY_DOT_PRODUCT_BASE
  if (bit != ASSAY_DOT_PRODUCT_BASE) return false;
#if defined(ASSAY_AVX_VNNI_EMULATED)
  return true;
#elif defined(ASSAY_AVX_VNNI_TWIN)
  return __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512vl");
#elif HWY_ARCH_X86
  unsigned a = 0, b = 0, c = 0, d = 0;
  return __get_cpuid_count(7, 1, &a, &b, &c, &d) != 0 && (a & bit_AVXVNNI) != 0;
#else
  return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#endif
#else
  return false;
#endif
}

// Read once, since Highway hides the other targets while one is forced.
const std::vector<Target>& targets() {
  static const std::vector<Target> all = [] {
    std::vector<Target> found;
    for (const int64_t bit : hwy::SupportedAndGeneratedTargets()) {
      if (can_add_dot_products(bit)) found.push_back({bit, true});
      found.push_back({bit, false});
    }
    return found;
  }();
  return all;
}

std::atomic<size_t> active = 0;

}  // namespace

bool is_amd() {
#if HWY_ARCH_X86
  return __builtin_cpu_is("amd");
#else
  return false;
#endif
}

std::vector<std::string> runnable_targets() {
  std::vector<std::string> names;
  for (const Target& target : targets()) names.push_back(target.name());
  return names;
}

std::string active_target() { return targets()[active].name(); }

bool uses_added_dot_products() { return targets()[active].adds_dot_products; }

void force_target(std::string_view name) {
  for (size_t index = 0; index < targets().size(); ++index) {
    if (name.empty() || lower_case(name) == lower_case(targets()[index].name())) {
      hwy::SetSupportedTargetsForTest(name.empty() ? 0 : targets()[index].bit);
      active = index;
      return;
    }
  }
  fail<InputError>("instruction set {} does not run here; choose from {}", quote(name),
                   fmt::join(runnable_targets(), ", "));
}

}  // namespace assay::kernels
