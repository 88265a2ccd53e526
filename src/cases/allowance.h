// The specification's tosa_reference_check_fp_bnd.
#pragma once

#include <string>

#include "ops/accuracy.h"

namespace assay::cases {

/// How far a result may lie from its reference, on the side towards zero and on the other.
struct Allowance {
  explicit Allowance(double error) : inwards(error), outwards(error) {}
  Allowance(double inwards, double outwards) : inwards(inwards), outwards(outwards) {}

  /// Where the range leaves that of the type, what an overflow gives is admitted too.
  bool admits(const ops::FloatTraits& traits, double value, double reference) const;

  std::string text() const;

  double inwards;
  double outwards;
};

}  // namespace assay::cases
