#pragma once

#include <span>
#include <string>
#include <vector>

#include "assay/model.h"
#include "base/large_file.h"
#include "tools/eval/eval.h"

namespace assay::tools {

/// Where each of the model's outputs goes for this EvalRequest::output.
std::vector<std::string> output_paths(const Model& model, const std::string& destination);

/// The .npy files of stacked outputs, which fill on disk, from any thread and in any order.
class OutputFiles {
 public:
  /// All of them have a path, or none.
  explicit OutputFiles(std::span<const StackedOutput> outputs);

  void write(int64_t sample, std::span<const Tensor> outputs) const;

  /// Until this, earlier files stay as they are.
  void publish() const;

 private:
  struct File {
    SpooledFile spool;
    size_t header_bytes;
  };

  std::vector<File> files_;
};

}  // namespace assay::tools
