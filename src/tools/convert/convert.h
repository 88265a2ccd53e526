#pragma once

#include <string>
#include <vector>

#include "assay/options.h"
#include "formats/tosa/document.h"
#include "graph/graph.h"

namespace assay::tools {

struct Conversion {
  std::string path;
  /// "1.0", or "1.1" if the graph needs the draft.
  std::string tosa_version;
  /// The inputs whose unknown dimensions were written as 1.
  std::vector<std::string> fixed_inputs;
};

/// Checks a graph, and rewrites it in TOSA's own operators. Throws UnsupportedError, naming the
/// layers, if those cannot express it exactly.
formats::tosa::Document to_plain_tosa(graph::Graph& graph, const Options& options);

/// Writes that of a model: as JSON if `output` ends in .json, and otherwise as a binary.
Conversion convert_model(const std::string& input, const std::string& output,
                         const Options& options);

}  // namespace assay::tools
