// `assay eval`: a model on a whole data set.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "assay/options.h"
#include "base/function_ref.h"
#include "tools/eval/accuracy.h"

namespace assay::tools {

struct EvalRequest {
  std::string model;
  Options options;
  /// A file for each input, as in InputRequest::arguments.
  std::vector<std::string> inputs;
  std::optional<std::string> labels;
  /// As read_class_names takes them.
  std::optional<std::string> classes;
  /// A folder, or the .npy file of a model's only output. Nothing is written if it is empty.
  std::string output;
  bool quantize = false;
  /// How many samples run at a time.
  int threads = 1;
};

/// An output of all samples, along a new first axis.
struct StackedOutput {
  std::string name;
  DType dtype = DType::kFloat32;
  Shape shape;
  /// Empty if it was not written.
  std::string path;
};

struct EvalResult {
  int64_t samples = 0;
  int threads = 1;
  double seconds = 0;
  /// If there were labels.
  std::optional<Hits> hits;
  std::vector<StackedOutput> outputs;
  std::vector<std::string> class_names;
};

/// Each sample starts from the model's first state. The error of the first one that fails names it.
/// `on_progress` is called on the caller's thread.
EvalResult evaluate(const EvalRequest& request,
                    FunctionRef<void(int64_t done, int64_t total)> on_progress);

}  // namespace assay::tools
