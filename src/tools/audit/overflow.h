#pragma once

#include "graph/graph.h"
#include "tools/audit/audit.h"

namespace assay::tools {

/// The bits that each layer's sums need, and a finding where they can overflow. The graph and the
/// options are strict.
void add_overflows(graph::Graph graph, const Options& options, AuditResult& result);

}  // namespace assay::tools
