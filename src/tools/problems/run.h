#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "assay/options.h"
#include "cases/results.h"
#include "formats/benchdnn/batch.h"
#include "tools/problems/check.h"

namespace assay::tools {

/// Of single runs.
struct Timing {
  int64_t runs = 0;
  int64_t min_nanoseconds = 0;
  int64_t median_nanoseconds = 0;
  int64_t max_nanoseconds = 0;
  double mean_nanoseconds = 0;
  /// For planning and packing, once.
  int64_t load_nanoseconds = 0;
  /// Of what a run reads, the weights included, and of what it writes.
  int64_t input_bytes = 0;
  int64_t output_bytes = 0;
  /// In the fastest run, as benchdnn counts operations.
  double gflops = 0;
  std::string kernel;
};

struct ProblemResult {
  /// Its name is the command that repeats it.
  cases::CaseResult outcome;
  std::optional<Timing> timing;
};

/// What benchdnn's arguments stand for. Throws InputError if that is no problem at all.
formats::benchdnn::Batch read_problems(const formats::benchdnn::Driver& driver,
                                       std::span<const std::string> arguments,
                                       const Limits& limits);

/// Checks or times the problems of one driver, or both. It does not repeat a check that has passed.
class ProblemRunner {
 public:
  ProblemRunner(formats::benchdnn::Mode mode, const Options& options)
      : mode_(std::move(mode)), options_(options) {}

  /// What goes wrong is a failure or a skip, not an exception.
  ProblemResult run(const formats::benchdnn::Problem& problem);

 private:
  formats::benchdnn::Mode mode_;
  Options options_;
  /// The arguments of those that passed, without the ones that only steer oneDNN.
  std::set<std::vector<std::string>> passed_;
  Judged judged_;
};

}  // namespace assay::tools
