// The figures of `diff`'s page, as HTML with inline SVG. The page's style sheet colours them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tools/diff/diff.h"

namespace assay::tools {

/// A bar for each finding: of the share of its elements that differ, and of their largest error.
std::string error_charts(std::span<const LayerFinding> findings);

/// Where the elements that `mask` marks lie along the last three axes that are longer than 1.
std::string error_maps(const Shape& shape, const std::vector<bool>& mask);

}  // namespace assay::tools
