#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/element.h"
#include "kernels/kernel.h"

namespace assay::kernels {

/// y = clamp(round(x * scales[channel]) + zero_point) in float64, with ties away from zero.
struct RealRescale {
  Element input = Element::kInt32;   // Or int64, of 48 bits.
  Element output = Element::kInt32;  // Or int8 or int16.
  int64_t rows = 1;
  int64_t channels = 1;
  std::vector<double> scales;  // Finite. One, or one for each channel.
  int32_t zero_point = 0;      // Of int8 and int16.
  int32_t min = 0;
  int32_t max = 0;
};

std::unique_ptr<Kernel> make_real_rescale(const RealRescale& rescale);

}  // namespace assay::kernels
