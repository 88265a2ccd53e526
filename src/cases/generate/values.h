// The elements of a generated tensor.
#pragma once

#include <string>

#include "assay/tensor.h"
#include "cases/generate/draws.h"

namespace assay::cases {

/// The stored values that an operand may have.
struct Domain {
  double lowest = 0;
  double highest = 0;
  /// The one that stands for 0.
  double zero = 0;
  /// For a divisor: how far from `zero` values stay.
  double gap = 0;
  /// Whether floats may be infinite or NaN.
  bool has_specials = false;

  /// An integer type's whole range, or floats from -4 to 4.
  static Domain of(DType dtype, int64_t zero = 0);
  /// What lies within `bound` of 0.
  static Domain within(double bound) { return {-bound, bound}; }
};

/// Draws a pattern for the tensor `name`, and fills it. Floats are alike on every platform.
Tensor draw_values(Draws& draws, const std::string& name, DType dtype, const Shape& shape,
                   const Domain& domain);

/// Lets shrinking replace the elements at either end by `zero`.
void blank_ends(Draws& draws, const std::string& name, Tensor& tensor, double zero);

/// Of a tensor's finite values, less their zero point.
struct Spread {
  double mean = 0;
  double deviation = 0;
  double largest = 0;
};

Spread spread_of(const TensorView& tensor, double zero = 0);

/// How large a sum of `terms` products of such values usually gets.
double typical_sum(const Spread& a, const Spread& b, int64_t terms);

}  // namespace assay::cases
