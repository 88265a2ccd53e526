#pragma once

#include <memory>

#include "assay/options.h"
#include "graph/graph.h"
#include "ops/check.h"
#include "runtime/engine.h"

namespace assay::api {

/// Applies every rule that needs no input's values, and throws on a failed level check too.
ops::Findings check(graph::Graph& graph, const Options& options);

/// Rewrites and plans a checked graph for the engine in `options`.
std::unique_ptr<runtime::Plan> plan(graph::Graph graph, const Options& options);

}  // namespace assay::api
