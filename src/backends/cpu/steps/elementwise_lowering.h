// Element-wise operators as instructions of a kernels::Program.
#pragma once

#include <span>
#include <vector>

#include "graph/graph.h"
#include "kernels/elementwise/program.h"

namespace assay::cpu {

bool lowers_to_elementwise(const graph::Graph& graph, const graph::Node& node);

struct LoweredRegion {
  kernels::Program program;
  std::vector<graph::ValueId> inputs;
};

/// A program for the output of the last of `nodes`. They are in order, and their outputs have one
/// shape.
LoweredRegion lower_to_elementwise(const graph::Graph& graph,
                                   std::span<const graph::Node* const> nodes);

}  // namespace assay::cpu
