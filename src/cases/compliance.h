// TOSA's accuracy rules, as the "compliance" entries of a 1.x case state them.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "assay/tensor.h"
#include "cases/compare.h"

namespace assay::cases {

/// How one output is judged.
struct Compliance {
  /// Such as "ULP".
  std::string mode;
  /// The entries of the mode's "*_info", with flags as 0 and 1.
  std::map<std::string, double, std::less<>> parameters;
  /// For block-scaled values, the output that holds their scales.
  std::string scale_name;
};

/// An output, beside what runs with Floats::kPrecise and Floats::kBounds give for it.
struct Evidence {
  TensorView result;
  Tensor reference;
  std::optional<Tensor> bounds;
};

/// These throw FileError on an unknown mode, or one that lacks a parameter or its bounds.
Mismatch check_compliance(const Compliance& compliance, const Evidence& output);

/// Block-scaled values, whose scales may have been chosen otherwise than the reference's.
Mismatch check_compliance(const Compliance& compliance, const Evidence& values,
                          const Evidence& scales);

}  // namespace assay::cases
