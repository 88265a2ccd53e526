// Reductions of the middle axis of [outer, length, inner].
#pragma once

#include <cstdint>
#include <memory>

#include "kernels/element.h"
#include "kernels/kernel.h"

namespace assay::kernels {

struct ReducedShape {
  int64_t outer = 1;
  int64_t length = 1;  // At least 1.
  int64_t inner = 1;
};

struct Reduction {
  enum class Kind { kSum, kMaximum, kMinimum };

  Kind kind = Kind::kSum;
  Element element = Element::kInt32;
  ReducedShape shape;
  bool ignore_nan = false;
  int32_t zero_point = 0;  // Taken off each int8 or int16 of a sum.
};

/// One input, and one output of the same element, except that integers sum to int32. A float sum is
/// taken in any order. Null unless the element is int8, int16, int32 or float32.
std::unique_ptr<Kernel> make_reduction(const Reduction& reduction);

struct ArgMax {
  Element element = Element::kInt8;
  Element index = Element::kInt32;  // Or kInt64.
  ReducedShape shape;               // Its length is below 2^31.
  bool ignore_nan = false;
};

/// The index of the first maximum. Null unless the element is int8, int16, int32 or float32.
std::unique_ptr<Kernel> make_arg_max(const ArgMax& arg_max);

}  // namespace assay::kernels
