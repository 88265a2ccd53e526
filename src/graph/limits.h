#pragma once

#include <string_view>

#include "assay/options.h"
#include "graph/tensor_type.h"

namespace assay::graph {

/// Throws LimitError if a tensor of this type is too large. `what` names it in the message.
void check_size(std::string_view what, const TensorType& type, const Limits& limits);

/// Throws LimitError if `what`, a plural, lie too deep inside each other.
void check_nesting(std::string_view what, int64_t depth, const Limits& limits);

}  // namespace assay::graph
