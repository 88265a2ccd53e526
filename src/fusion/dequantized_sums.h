#pragma once

#include <optional>

#include "fusion/stages.h"

namespace assay::fusion {

/// What ends a product of integer weights and floats that were quantized at run time:
///
///     clamp(float(sum - zero_point * filter_sum) * weight_scale * scale + bias)
///
/// A zero point and a scale serve a run of rows. The constants have a value for each channel, or
/// one for all.
struct DequantizedSums {
  /// Its inputs are the sums, the scales and any zero points.
  Group group;
  graph::ValueId filter_sums = graph::kNone;
  graph::ValueId weight_scales = graph::kNone;
  graph::ValueId bias = graph::kNone;
  /// Whether the two scales are multiplied with each other first.
  bool joins_scales = false;
  Bounds bounds;
};

/// For the CAST.
std::optional<DequantizedSums> match_dequantized_sums(const Cover& cover, int index);

}  // namespace assay::fusion
