#include "kernels/target.h"

#include <fmt/ranges.h>
#include <hwy/targets.h>

#include "base/fail.h"
#include "base/text.h"

namespace assay::kernels {
namespace {

// Read once, since Highway hides the other targets while one is forced.
const std::vector<int64_t>& runnable_bits() {
  static const std::vector<int64_t> bits = hwy::SupportedAndGeneratedTargets();
  return bits;
}

}  // namespace

std::vector<std::string> runnable_targets() {
  std::vector<std::string> names;
  for (const int64_t bit : runnable_bits()) names.emplace_back(hwy::TargetName(bit));
  return names;
}

std::string active_target() { return hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()); }

void force_target(std::string_view name) {
  for (const int64_t bit : runnable_bits()) {
    if (name.empty() || lower_case(name) == lower_case(hwy::TargetName(bit))) {
      hwy::SetSupportedTargetsForTest(name.empty() ? 0 : bit);
      return;
    }
  }
  fail<InputError>("instruction set {} does not run here; choose from {}", quote(name),
                   fmt::join(runnable_targets(), ", "));
}

}  // namespace assay::kernels
