#pragma once

#include <vector>

#include "base/function_ref.h"
#include "fusion/cover.h"

namespace assay::fusion {

/// `root`, and the nodes of its shape whose results go only into it, in order. `may_join` says
/// which element-wise nodes the back end can compute.
std::vector<int> match_region(const Cover& cover, int root,
                              FunctionRef<bool(const graph::Node&)> may_join);

}  // namespace assay::fusion
