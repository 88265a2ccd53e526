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

/// The other way: output = values, except that output[n, indices[n, w]] = rows[n, w].
/// Inputs: values, int32 indices, rows. The output may be the memory of the values. An index out of
/// range takes the nearest row, and of repeated ones the last counts.
std::unique_ptr<Kernel> make_scatter(const Gather& gather);

}  // namespace assay::kernels
