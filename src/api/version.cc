#include "assay/version.h"

#include <cstdlib>

#include "base/fail.h"
#include "kernels/target.h"

namespace assay {

std::string_view version() { return ASSAY_VERSION; }

std::string target() {
  [[maybe_unused]] static const bool forced = in_context("ASSAY_TARGET", [] {
    const char* name = std::getenv("ASSAY_TARGET");
    if (name != nullptr) kernels::force_target(name);
    return name != nullptr;
  });
  return kernels::active_target();
}

}  // namespace assay
