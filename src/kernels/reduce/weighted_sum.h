// The filter over time of an SVDF.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/element.h"
#include "kernels/kernel.h"

namespace assay::kernels {

/// y[b, r] = the sum over k of (x[b, r, k] - zero_point) * weights[r, k], which wraps at 32 bits.
struct WeightedSum {
  Element element = Element::kInt16;  // Or int8.
  int64_t batch = 1;
  int64_t length = 1;
  std::vector<int16_t> weights;
  int8_t zero_point = 0;  // Of int8.
};

std::unique_ptr<Kernel> make_weighted_sum(const WeightedSum& sum);

}  // namespace assay::kernels
