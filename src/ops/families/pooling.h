#pragma once

#include <array>

#include "ops/families/window.h"

namespace assay::ops {

/// The rows and the columns of any pool. The adaptive ones take them from their last three inputs.
std::array<WindowAxis, 2> pool_window(const Site& site);

}  // namespace assay::ops
