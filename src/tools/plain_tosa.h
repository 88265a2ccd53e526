#pragma once

#include <optional>
#include <vector>
#include "assay/options.h"
#include "base/function_ref.h"
#include "formats/tosa/document.h"
#include "graph/graph.h"

namespace assay::tools {

/// Checks a graph, and rewrites it in TOSA's own operators. Throws UnsupportedError, naming the
/// layers, if those cannot express it exactly.
formats::tosa::Document to_plain_tosa(graph::Graph& graph, const Options& options);

/// Where the integer part of a model starts and ends, if only that was written.
struct PartEnds {
  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;
  std::vector<int> omitted_layers;
};

/// Calls `write` on the graph. If TOSA cannot express that, calls it on the part that remains
/// without the float layers at its ends.
std::optional<PartEnds> write_whole_or_integers(const graph::Graph& graph, const Options& options,
                                                FunctionRef<void(graph::Graph)> write);

}  // namespace assay::tools
