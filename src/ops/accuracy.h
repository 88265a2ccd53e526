// The specification's numeric accuracy helpers, on which error bounds are built.
#pragma once

#include "assay/dtype.h"

namespace assay::ops {

/// normal_min, normal_max and their like for one float type.
struct FloatTraits {
  explicit FloatTraits(DType dtype);

  /// One unit in the last place at `value`. It is 0 at zero and at what is not finite.
  double ulp(double value) const;

  /// calcAbsErrorBound.
  double absolute_error(double magnitude, double factor, double lower_bound = 0,
                        double divisor = 1) const;

  DType dtype;
  double smallest_normal = 0;
  double largest = 0;
  double lowest = 0;
  int fraction_bits = 0;
  bool has_infinity = false;
  bool has_nan = false;
  /// Whether an implementation may flush subnormal numbers to zero.
  bool may_flush = false;
};

}  // namespace assay::ops
