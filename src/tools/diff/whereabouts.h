#pragma once

#include <string>
#include <vector>

#include "assay/tensor.h"

namespace assay::tools {

/// Where the set elements of `mask` lie, such as "only in the last column"; or "" if all over.
/// Images are channels-last.
std::string whereabouts(const std::vector<bool>& mask, const Shape& shape);

}  // namespace assay::tools
