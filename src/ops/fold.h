#pragma once

#include <cstddef>
#include <cstdint>

#include "graph/graph.h"

namespace assay::ops {

/// Turns the outputs of checked nodes whose inputs are all constants into constants, from node
/// `first` on. It leaves a node that fails a REQUIRE, since that counts only if a run gets there;
/// one with an output of over `most_elements`; and the RESCALE of an int8 operand of arithmetic,
/// which kernels do as they go.
void fold_constants(graph::Graph& graph, graph::Subgraph& subgraph, size_t first = 0,
                    int64_t most_elements = INT64_MAX);

/// The same for all subgraphs.
void fold_constants(graph::Graph& graph);

}  // namespace assay::ops
