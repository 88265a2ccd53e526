#pragma once

#include "graph/graph.h"
#include "tools/audit/audit.h"

namespace assay::tools {

/// The multiply-adds and bytes of the file's own layers, run one by one with nothing fused.
void add_costs(const graph::Graph& graph, AuditResult& result);

}  // namespace assay::tools
