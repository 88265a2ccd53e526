#pragma once

#include <optional>

#include "backends/cpu/steps/step.h"
#include "fusion/quantized_arithmetic.h"
#include "kernels/add/quantized_add.h"

namespace assay::cpu {

/// The kernel's form of a sum or a difference; for a product, that of its operands and its result.
/// Empty if the kernels lack its broadcast.
std::optional<kernels::QuantizedAdd> as_quantized_add(const Selection& selection,
                                                      const fusion::QuantizedArithmetic& match);

}  // namespace assay::cpu
