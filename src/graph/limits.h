#pragma once

#include <string_view>
#include <utility>

#include "assay/options.h"
#include "graph/tensor_type.h"

namespace assay::graph {

inline bool fits(const TensorType& type, const Limits& limits) {
  return std::cmp_less_equal(type.bytes(), limits.tensor_bytes);
}

/// Throws LimitError if a tensor of this type is too large. `what` names it in the message.
void check_size(std::string_view what, const TensorType& type, const Limits& limits);

/// Throws LimitError if `what`, a plural, lie too deep inside each other.
void check_nesting(std::string_view what, int64_t depth, const Limits& limits);

}  // namespace assay::graph
