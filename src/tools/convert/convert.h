#pragma once

#include <string>
#include <vector>

#include "assay/options.h"
#include "tools/plain_tosa.h"

namespace assay::tools {

struct Conversion {
  std::string path;
  /// "1.0", or "1.1" if the graph needs the draft.
  std::string tosa_version;
  /// The inputs whose unknown dimensions were written as 1.
  std::vector<std::string> fixed_inputs;
  std::optional<PartEnds> part;
};

/// Writes a model in plain TOSA: as JSON if `output` ends in .json, and otherwise as a binary.
Conversion convert_model(const std::string& input, const std::string& output,
                         const Options& options);

}  // namespace assay::tools
