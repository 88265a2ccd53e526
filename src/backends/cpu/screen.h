#pragma once

#include "ops/call.h"

namespace assay::cpu {

/// Whether the least and the greatest values that a node's inputs now hold prove its REQUIREs. If
/// they do not, only its reference loop can tell.
bool meets_requires(const ops::Site& site);

}  // namespace assay::cpu
