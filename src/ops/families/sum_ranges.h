// The ranges of the sums of products that convolutions, matrix products and LSTMs make.
#pragma once

#include <optional>

#include "ops/bounding.h"

namespace assay::ops {

/// Weights as [outer, depth, inner]. Each sum takes the `depth` weights of one of the
/// outer * inner channels.
struct WeightedSums {
  size_t weight_input;
  int64_t weight_zero_point;
  int64_t depth;
  int64_t inner;
  /// One for each channel, or one for all. It is added last.
  std::optional<size_t> bias_input;
  int bits;
};

/// Fits every partial sum, and the total. `factors` are the inputs less their zero point.
Interval range_of_sums(Bounding& node, const Interval& factors, const WeightedSums& sums);

}  // namespace assay::ops
