// Tolerances for TOSA cases that store another implementation's rounded result.
#pragma once

#include "cases/compare.h"
#include "graph/graph.h"

namespace assay::cases {

/// How far a float output of `graph` may lie from `expected`. docs/testing.md has the table.
Tolerance stored_tolerance(const graph::Graph& graph, const TensorView& expected);

/// Those whose float results are rounded.
std::vector<const graph::Node*> rounding_nodes(const graph::Graph& graph);

}  // namespace assay::cases
