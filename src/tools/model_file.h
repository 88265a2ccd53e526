// What a command's MODEL argument stands for.
#pragma once

#include <string>
#include <vector>

#include "assay/options.h"
#include "base/bytes.h"
#include "cases/description.h"

namespace assay::tools {

struct ModelFile {
  std::string path;
  Bytes bytes;
  /// Those that came with a case.
  std::vector<cases::NamedFile> inputs;
};

/// Takes a model, a case's desc.json, or the folder of a TOSA or MLIR case.
ModelFile open_model_file(const std::string& path, const Limits& limits);

}  // namespace assay::tools
