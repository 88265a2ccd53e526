// The cases that `generate` and `hunt` are asked for, and a user's own model as a case.
#pragma once

#include <optional>
#include <string>

#include "cases/generate/generator.h"
#include "tools/trace.h"

namespace assay::tools {

struct CaseOptions {
  /// Without it, that of the model in `like`, or else tflite.
  std::optional<cases::Format> format;
  std::vector<std::string> operators;
  std::vector<std::string> types;
  int64_t layers = 1;
  /// A model's path, or else its bytes.
  std::string like;
  Bytes like_bytes;
  uint64_t seed = 0;
  int64_t steps = 0;
  /// Without it 256 KiB, but a model's own layers have no limit.
  std::optional<int64_t> most_bytes;
  bool is_invalid = false;
  Arithmetic arithmetic = Arithmetic::kTflm;
};

/// `runner_bytes` is what a case may have on the runner, or 0 for any other implementation.
cases::Generator make_generator(const CaseOptions& options, int64_t runner_bytes = 0);

/// Each input has a first axis of runs. With `as_tosa`, a .tflite model is converted.
cases::Specimen specimen_of(const Bytes& file, std::vector<Tensor> inputs, const Options& options,
                            bool as_tosa = false);
cases::Specimen specimen_of(const Subject& subject, bool shows_steps, bool as_tosa = false);

}  // namespace assay::tools
