#pragma once

#include "assay/options.h"
#include "formats/tosa/document.h"
#include "graph/graph.h"

namespace assay::tools {

/// Checks a graph, and rewrites it in TOSA's own operators. Throws UnsupportedError, naming the
/// layers, if those cannot express it exactly.
formats::tosa::Document to_plain_tosa(graph::Graph& graph, const Options& options);

}  // namespace assay::tools
