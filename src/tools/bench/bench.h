#pragma once

#include <string>

#include "assay/model.h"
#include "cases/inputs.h"

namespace assay::tools {

struct BenchRequest {
  std::string model;
  Options options;
  /// Inputs that have no file, here or in the model's case, are random.
  cases::InputRequest inputs;
  /// For whole runs. Timing the steps takes a third of that again.
  double seconds = 1;
};

/// The steps of one operator or kernel.
struct TimeTotal {
  std::string name;
  int steps = 0;
  double seconds = 0;
};

struct BenchResult {
  std::string target;
  int threads = 1;
  int64_t runs = 0;
  double load_seconds = 0;
  double min_seconds = 0;
  double median_seconds = 0;
  /// With each step's best time.
  Profile profile;
  /// The slowest first. A step counts for the operator of its principal layer.
  std::vector<TimeTotal> operators;
  std::vector<TimeTotal> kernels;
};

BenchResult bench_model(const BenchRequest& request);

}  // namespace assay::tools
