// The tensors that are held against ours: a device's, from files, or those of another run.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "tools/diff/diff.h"
#include "tools/diff/dump_source.h"
#include "tools/trace.h"

namespace assay::tools {

struct Dump {
  /// With the type and shape of ours.
  Tensor tensor;
  /// Of the elements that were saved.
  int64_t count = 0;
  /// Empty if it came from no file.
  std::string path;

  bool is_short() const { return count < tensor.size(); }
  /// Its elements, and then those of `rest` that it lacks.
  Tensor completed_by(const Tensor& rest) const;
};

struct Dumps {
  /// By the tensor's index and name, which do not depend on the arithmetic.
  std::map<std::pair<int, std::string>, Dump> tensors;
  /// The paths of the files that belong to no tensor.
  std::vector<std::string> unmatched;
  /// The most dumps that a log has of one tensor.
  int64_t runs = 1;

  /// Null if there is none.
  const Dump* find(const TensorInfo& tensor) const;
};

/// The whole dump of the model's input at `position`, if there is one.
std::optional<Tensor> input_among(const DumpSource& source, const DiffRequest& request,
                                  const TensorInfo& input, size_t position);

/// The entries that are named after an input or a layer's output. Throws if one cannot be that
/// tensor, or if there is none of any layer.
Dumps read_dumps(const DumpSource& source, const DiffRequest& request, const Model& model,
                 const Trace& trace);

/// Every layer's outputs.
Dumps dumps_of(const Trace& trace);

}  // namespace assay::tools
