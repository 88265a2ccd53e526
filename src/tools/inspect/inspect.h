#pragma once

#include <map>
#include <string>
#include <vector>

#include "assay/model.h"
#include "cases/outcome.h"
#include "graph/graph.h"
#include "tools/inspect/layers.h"
#include "tools/model_file.h"

namespace assay::tools {

struct Inspection {
  std::string format;
  std::string version;
  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;
  /// Of all subgraphs, and how many there are of each operator.
  std::vector<LayerDescription> layers;
  std::map<std::string, int> operators;
  size_t variables = 0;
  std::vector<graph::Signature> signatures;

  /// What a TOSA implementation needs to run it; nothing if it is not valid TOSA. Without a
  /// profile, either will do.
  std::string tosa_version;
  std::vector<std::string> profiles;
  std::vector<std::string> extensions;

  std::vector<std::string> warnings;
  /// As far as it shows without inputs, with unknown dimensions taken as 1.
  cases::Outcome outcome = cases::Outcome::kValid;
  std::string message;
};

/// Throws only if the file cannot be read as a graph at all.
Inspection inspect_model(const ModelFile& file, const Options& options);

}  // namespace assay::tools
