#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/kernel.h"

namespace assay::kernels {

/// output[row, i] = input[row, sources[i]], or constants[i] where the source is kConstant.
struct PickBytes {
  static constexpr int32_t kConstant = -1;
  static constexpr int64_t kLeastRowBytes = 16;  // Of the input, and of the output.

  int64_t rows;
  int64_t input_row_bytes;
  std::vector<int32_t> sources;   // Ascending, but for the constants.
  std::vector<int8_t> constants;  // As many, or none if no source is kConstant.
};

std::unique_ptr<Kernel> make_pick_bytes(const PickBytes& pick);

}  // namespace assay::kernels
