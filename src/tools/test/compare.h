// Holds a result against expected values, and says where it departs.
#pragma once

#include <optional>
#include <string>

#include "assay/tensor.h"
#include "base/function_ref.h"

namespace assay::tools {

/// Empty if the result is acceptable. Otherwise the first index, both values and the bound.
using Mismatch = std::optional<std::string>;

/// A float may be `ulps` units in the last place, plus `relative` * |x|, plus `absolute` from an
/// expected x.
struct Tolerance {
  double ulps = 0;
  double relative = 0;
  double absolute = 0;
};

/// Integers must be equal, whatever the tolerance. A NaN matches a NaN, and +0 matches -0.
Mismatch compare(const TensorView& result, const TensorView& expected,
                 const Tolerance& tolerance = {});

/// Compares the shapes, and asks `passes` about each offset. `bound` words what was allowed there.
Mismatch find_mismatch(const TensorView& result, const TensorView& expected,
                       FunctionRef<bool(int64_t)> passes, FunctionRef<std::string(int64_t)> bound);

/// The largest finite magnitude, or 0.
double largest_magnitude(const TensorView& tensor);

}  // namespace assay::tools
