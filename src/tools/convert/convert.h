#pragma once

#include <span>
#include <string>
#include <vector>

#include "assay/options.h"
#include "tools/convert/fixed_shapes.h"
#include "tools/plain_tosa.h"

namespace assay::tools {

struct Conversion {
  std::string path;
  /// "1.0", or "1.1" if the graph needs the draft.
  std::string tosa_version;
  /// The inputs whose unknown dimensions were written as 1.
  std::vector<std::string> fixed_inputs;
  /// Whether their first dimension stays unknown all the same.
  bool keeps_batch = false;
  bool is_mlir = false;
  std::optional<PartEnds> part;
};

/// Writes a model in plain TOSA: as JSON if `output` ends in .json, as MLIR if it ends in .mlir,
/// and otherwise as a binary. Only MLIR keeps the dimensions that `shapes` leave unknown.
Conversion convert_model(const std::string& input, const std::string& output,
                         const Options& options, std::span<const FixedShape> shapes = {});

/// Does what Arm's `infer_shapes` does for this JSON file.
Conversion infer_shapes(const std::string& path);

}  // namespace assay::tools
