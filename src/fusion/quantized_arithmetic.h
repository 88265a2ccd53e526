#pragma once

#include <array>
#include <optional>
#include <vector>

#include "fusion/stages.h"

namespace assay::fusion {

/// An ADD, SUB or unshifted MUL of two int8 tensors, with the RESCALEs that widen them, the one
/// that takes the result back to int8, and any CLAMP after that. Each RESCALE has one scale and
/// signed data.
struct QuantizedArithmetic {
  struct Term {
    /// In the order in which they apply.
    std::vector<ops::RescaleSpec> rescales;
    /// As the operator sees it, which is how it is broadcast.
    Shape shape;
  };

  /// Its two inputs are the int8 tensors of the terms.
  Group group;
  Op op = Op::kAdd;
  std::array<Term, 2> terms;
  ops::RescaleSpec result;
  Bounds bounds = {-128, 127};
};

std::optional<QuantizedArithmetic> match_quantized_arithmetic(const Cover& cover, int index);

}  // namespace assay::fusion
