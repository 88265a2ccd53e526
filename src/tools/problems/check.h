#pragma once

#include <set>

#include "assay/options.h"
#include "cases/compare.h"
#include "tools/problems/workload.h"

namespace assay::tools {

/// Hashes of the sums that passed, each with its operands. Problems that differ only in their
/// post-ops have the same sums, and the reference loops take far longer than all else.
using Judged = std::set<size_t>;

/// Holds the engine of `options` against the reference loops.
///
/// Each sum and each transcendental function is first run alone and judged by its own rule. All the
/// rest is exact, so from those results the reference engine must reach the very same outputs as
/// one run of the whole graph, with everything fused.
cases::Mismatch check_workload(const Workload& workload, const Options& options, Judged& judged);

}  // namespace assay::tools
