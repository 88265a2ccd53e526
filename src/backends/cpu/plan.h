#pragma once

#include <memory>

#include "runtime/engine.h"

namespace assay::cpu {

/// Rewrites a checked graph, picks kernels for `threads` workers, and lays out the arena. Weights
/// are packed unless the graph's store has them.
std::unique_ptr<runtime::Plan> plan(graph::Graph graph, int threads);

}  // namespace assay::cpu
