#pragma once

#include "graph/graph.h"

namespace assay::ops {

/// Puts each node after those whose outputs it reads. Otherwise nodes keep their order, and those
/// with effects always do. Throws GraphError on a cycle, and on a value with no source or two.
void order_nodes(const graph::Graph& graph, graph::Subgraph& subgraph);

}  // namespace assay::ops
