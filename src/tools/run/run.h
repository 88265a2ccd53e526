#pragma once

#include <string>
#include <vector>

#include "assay/options.h"
#include "assay/tensor.h"
#include "cases/inputs.h"

namespace assay::tools {

struct RunRequest {
  std::string model;
  Options options;
  cases::InputRequest inputs;
  /// Nothing is written if it is empty.
  std::string output_folder;
  bool dump_all = false;
};

struct RunOutput {
  std::string name;
  Tensor tensor;
  /// Empty if it was not written.
  std::string path;
};

struct RunResult {
  std::vector<RunOutput> outputs;
  /// What `dump_all` adds.
  std::vector<RunOutput> intermediates;
};

RunResult run_model(const RunRequest& request);

}  // namespace assay::tools
