// Runs a loop on two int8 tensors, either of which may be broadcast.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>

#include "base/fixed_point.h"
#include "kernels/kernel.h"

namespace assay::kernels {

/// How an operand covers the output: each run of `length` of its elements stands `times` in a row.
struct Repetition {
  int64_t times = 1;
  int64_t length = 1;
};

/// The output: clamp(apply_scale(a value of each pair) + zero_point, min, max).
struct Pairwise {
  int64_t count = 0;
  std::array<Repetition, 2> repetitions;
  Scale scale;
  Rounding rounding = Rounding::kSingle;
  int32_t zero_point = 0;
  int8_t min = -128;
  int8_t max = 127;
};

/// Computes y[i] from a[i] and b[i].
using PairLoop = std::function<void(const int8_t* a, const int8_t* b, int8_t* y, int64_t count)>;

/// Inputs: a, b. Output: y. Null if `loop` is, or if a repeated run is too short for vectors.
std::unique_ptr<Kernel> make_pairwise(const char* name, const Pairwise& pairs, PairLoop loop);

}  // namespace assay::kernels
