// Holds a result against expected values, and says where it departs.
#pragma once

#include <optional>
#include <string>

#include "assay/tensor.h"
#include "base/function_ref.h"
#include "ops/accuracy.h"

namespace assay::cases {

/// Empty if the result is acceptable. Otherwise the first index, both values and the bound.
using Mismatch = std::optional<std::string>;

/// A float may be `ulps` units in the last place, plus `relative` * |x|, plus `absolute` from an
/// expected x.
struct Tolerance {
  double ulps = 0;
  double relative = 0;
  double absolute = 0;

  /// With what the user gave: `rtol` in place of the first two parts, and `atol` of the last.
  Tolerance adjusted(std::optional<double> rtol, std::optional<double> atol) const {
    return {rtol ? 0 : ulps, rtol.value_or(relative), atol.value_or(absolute)};
  }
};

/// Throws InputError unless each is absent, or 0 or more.
void check_tolerances(std::optional<double> rtol, std::optional<double> atol);

/// For floats that are sums, whose errors scale with the terms and not with what is left of them.
Tolerance tolerance_of_sums(const TensorView& expected);

/// What the float32 results of TFLite's implementations need among themselves.
Tolerance tolerance_of_oracles(const TensorView& expected);

/// Tells whether the elements at an offset agree, of two tensors of floats or two of integers.
class Agreement {
 public:
  Agreement(const TensorView& result, const TensorView& expected, const Tolerance& tolerance)
      : result_(result), expected_(expected), tolerance_(tolerance), traits_(result.dtype) {}

  bool operator()(int64_t offset) const;
  /// The largest difference that is allowed there.
  double bound(int64_t offset) const;

 private:
  TensorView result_;
  TensorView expected_;
  Tolerance tolerance_;
  ops::FloatTraits traits_;
};

/// Integers must be equal, whatever the tolerance. A NaN matches a NaN, and +0 matches -0.
Mismatch compare(const TensorView& result, const TensorView& expected,
                 const Tolerance& tolerance = {});

/// Compares the shapes, and asks `passes` about each offset. `bound` words what was allowed there.
Mismatch find_mismatch(const TensorView& result, const TensorView& expected,
                       FunctionRef<bool(int64_t)> passes, FunctionRef<std::string(int64_t)> bound);

/// The largest finite magnitude, or 0.
double largest_magnitude(const TensorView& tensor);

}  // namespace assay::cases
