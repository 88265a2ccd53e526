// The tensors that are held against ours: a device's, from files, or those of another run.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "tools/trace.h"

namespace assay::tools {

struct Dump {
  /// With the type and shape of ours.
  Tensor tensor;
  /// Empty if it came from no file.
  std::string path;
};

struct Dumps {
  /// By the tensor's index and name, which do not depend on the arithmetic.
  std::map<std::pair<int, std::string>, Dump> tensors;
  /// The paths of the files that belong to no tensor.
  std::vector<std::string> unmatched;

  /// Null if there is none.
  const Dump* find(const TensorInfo& tensor) const;
};

/// The files directly in `folder` that are named after an input or a layer's output. Throws if one
/// cannot be that tensor, or if there is none of any layer.
Dumps read_dumps(const std::string& folder, const Model& model, const Trace& trace);

/// Every layer's outputs.
Dumps dumps_of(const Trace& trace);

}  // namespace assay::tools
