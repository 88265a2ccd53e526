#pragma once

#include <optional>

#include "kernels/add/quantized_add.h"
#include "runtime/steps/step.h"

namespace assay::runtime {

struct QuantizedAddMatch {
  kernels::QuantizedAdd add;
  Step step;  // Without a kernel.
};

/// An ADD or SUB of two int8 tensors, with the RESCALEs around it and any CLAMP after it.
std::optional<QuantizedAddMatch> match_quantized_add(const Selection& selection, int node);

}  // namespace assay::runtime
