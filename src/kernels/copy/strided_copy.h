// Transposes, slices, concatenations, pads, tiles and reversals: all are copies with strides.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/kernel.h"

namespace assay::kernels {

/// Strides count elements. That of the source may be zero or negative.
struct CopyAxis {
  int64_t extent = 1;
  int64_t source_stride = 0;
  int64_t target_stride = 0;
};

/// For every index below the extents:
/// output[target_offset + index . target_strides] = input[source_offset + index . source_strides].
struct StridedCopy {
  int input = 0;
  int64_t source_offset = 0;
  int64_t target_offset = 0;
  std::vector<CopyAxis> axes;  // In the order of the output's.
};

/// Makes all `copies`, from any number of inputs to one output. An element has 1, 2, 4 or 8 bytes.
std::unique_ptr<Kernel> make_strided_copies(const std::vector<StridedCopy>& copies,
                                            int64_t element_bytes);

}  // namespace assay::kernels
