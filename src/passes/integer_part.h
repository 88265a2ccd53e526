// A quantized model without the layers that take it from and to floats.
#pragma once

#include <optional>
#include <vector>

#include "graph/graph.h"

namespace assay::passes {

struct IntegerPart {
  /// Its values and layers have the positions that they had.
  graph::Graph graph;
  /// The numbers in the file of the layers that were left out.
  std::vector<int> omitted;
};

/// Empty unless a checked graph has quantized layers, and others only before and after them.
std::optional<IntegerPart> integer_part(const graph::Graph& graph);

}  // namespace assay::passes
