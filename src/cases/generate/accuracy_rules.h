// Which of TOSA's accuracy rules a generated case states for a float output.
#pragma once

#include <vector>

#include "cases/compliance.h"
#include "graph/graph.h"

namespace assay::cases {

/// That of the one operator that rounds. TOSA has none for a graph in which several do, which
/// gets the tolerance of sums.
Compliance accuracy_rule(const graph::Graph& graph, const std::vector<Tensor>& inputs,
                         const Tensor& output);

/// Whether it needs the results of a run with Floats::kBounds.
bool needs_bounds(const Compliance& rule);

}  // namespace assay::cases
