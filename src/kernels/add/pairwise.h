// Runs a loop on two int8 tensors, either of which may be broadcast.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>

#include "kernels/kernel.h"

namespace assay::kernels {

/// How an operand covers the output: each run of `length` of its elements stands `times` in a row.
struct Repetition {
  int64_t times = 1;
  int64_t length = 1;
};

using Repetitions = std::array<Repetition, 2>;

/// Computes y[i] from a[i] and b[i].
using PairLoop = std::function<void(const int8_t* a, const int8_t* b, int8_t* y, int64_t count)>;

/// Inputs: a, b. Output: y, of `count` elements. Null if a repeated run is too short for vectors.
std::unique_ptr<Kernel> make_pairwise(const char* name, int64_t count, Repetitions repetitions,
                                      PairLoop loop);

}  // namespace assay::kernels
