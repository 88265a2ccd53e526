#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/fixed_point.h"
#include "kernels/element.h"
#include "kernels/kernel.h"

namespace assay::kernels {

/// TOSA's RESCALE of [rows, channels] 48-bit sums, which do not fit a Program's lanes.
struct WideRescale {
  int64_t rows = 1;
  std::vector<Scale> scales;  // One for each channel, with a multiplier of 16 bits.
  int32_t zero_point = 0;
  Element output = Element::kInt32;  // Or int8 or int16. It saturates.
};

/// From int64.
std::unique_ptr<Kernel> make_wide_rescale(const WideRescale& rescale);

}  // namespace assay::kernels
