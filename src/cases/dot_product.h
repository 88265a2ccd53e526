// The specification's tosa_reference_check_dotproduct.
#pragma once

#include "assay/tensor.h"
#include "cases/compare.h"

namespace assay::cases {

/// An element's error is counted in half ulps of its bounds value.
struct DotProductLimits {
  /// The limits that TOSA 1.0 sets for sums of `terms` products, the bias included.
  static DotProductLimits for_terms(double terms) { return {2 * terms, 1.6 * terms}; }

  /// ABS_BOUND, on each error.
  double absolute = 0;
  /// VARIANCE_ERROR_BOUND, on the mean of their squares.
  double variance = 0;
  /// Whether the data is symmetric about zero, so that the errors must nearly cancel.
  bool unbiased = false;
};

/// `reference` and `bounds` are the results of runs with Floats::kPrecise and Floats::kBounds.
Mismatch check_dot_product(const TensorView& result, const Tensor& reference, const Tensor& bounds,
                           const DotProductLimits& limits);

}  // namespace assay::cases
