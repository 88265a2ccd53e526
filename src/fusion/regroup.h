#pragma once

#include "graph/graph.h"

namespace assay::fusion {

/// Replaces each CONCAT of like convolutions on consecutive slices of the channels by one
/// GROUPED_CONV, which TOSA lacks and converters spell out in that way.
void regroup_convolutions(graph::Graph& graph);

}  // namespace assay::fusion
