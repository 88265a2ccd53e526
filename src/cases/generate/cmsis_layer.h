// A case of one .tflite layer in CMSIS-NN's terms.
#pragma once

#include <array>

#include "cases/generate/specimen.h"
#include "formats/cmsis/write.h"
#include "runner/protocol.h"

namespace assay::cases {

/// Throws UnsupportedError unless CMSIS-NN documents a function for the case, and, if that is
/// wanted, has vectors for it.
void expect_cmsis_layer(const Specimen& specimen, bool needs_vectors);

/// What the runner is sent.
struct RunnerCall {
  assay_layer layer{};
  /// Those of the state have its first values.
  std::array<Bytes, ASSAY_OUTPUT> buffers;
};

/// These are for one run of a case that `expect_cmsis_layer` accepts.
RunnerCall runner_call(const Specimen& specimen, int64_t step);
formats::cmsis::Sample cmsis_sample(const Specimen& specimen);

}  // namespace assay::cases
