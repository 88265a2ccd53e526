// A REDUCE_SUM with the nodes that prepare its terms.
#pragma once

#include <optional>

#include "fusion/cover.h"

namespace assay::fusion {

/// The sum of `input - zero_point`, where a RESCALE only widens the input and centres it.
struct CentredSum {
  Group group;
  int64_t zero_point = 0;
};

std::optional<CentredSum> match_centred_sum(const Cover& cover, int index);

/// The sum of `(input - zero_point) * weights`: a CAST of signed data, perhaps a SUB, a MUL by a
/// constant that broadcasts against the input, and perhaps a RESHAPE.
struct WeightedSum {
  Group group;
  graph::ValueId weights = graph::kNone;
  std::optional<int64_t> zero_point;
};

std::optional<WeightedSum> match_weighted_sum(const Cover& cover, int index);

}  // namespace assay::fusion
