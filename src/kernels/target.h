// The instruction sets that kernels are compiled for: Highway's, and the one of dot_products.h.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assay::kernels {

/// Those that this build has and this CPU runs, best first.
std::vector<std::string> runnable_targets();

/// The one that a kernel made now would use.
std::string active_target();

/// Makes later kernels use `name`, in any letter case, or the best if it is empty. Kernels that
/// exist keep theirs. Throws InputError unless it is runnable.
void force_target(std::string_view name);

bool is_amd();

}  // namespace assay::kernels
