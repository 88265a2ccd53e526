#include "graph/limits.h"

#include "base/fail.h"

namespace assay::graph {

void check_size(std::string_view what, const TensorType& type, const Limits& limits) {
  if (fits(type, limits)) return;
  fail<LimitError>("{}, {}, exceeds the limit of {} bytes on a tensor", what, to_string(type),
                   limits.tensor_bytes);
}

void check_nesting(std::string_view what, int64_t depth, const Limits& limits) {
  if (depth <= limits.nesting) return;
  fail<LimitError>("{} nest deeper than the limit of {}", what, limits.nesting);
}

}  // namespace assay::graph
