#pragma once

#include <cstdint>
#include <memory>

#include "kernels/kernel.h"

namespace assay::kernels {

/// output[n, w] = values[n, indices[n, w]], where each is a row of bytes.
struct Gather {
  int64_t batch = 1;
  int64_t value_rows = 1;  // At least 1.
  int64_t output_rows = 1;
  int64_t row_bytes = 1;
};

/// Inputs: values, int32 indices. An index out of range takes the nearest row.
std::unique_ptr<Kernel> make_gather(const Gather& gather);

}  // namespace assay::kernels
