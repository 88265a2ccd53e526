// Weights for the light forms, whose products are first summed in 16 bits.
//
// Inputs are at most 255, so such a sum is safe if its positive weights add up to 128 or less, and
// its negative ones likewise. Where a step is too heavy for that, it takes as much of each weight
// as it can, and is repeated after the window for the rest.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/conv/convolution.h"
#include "kernels/conv/loops/multiply.h"

namespace assay::kernels::conv {

struct LightWeights {
  std::vector<int8_t> weights;          // Of the window's steps, and then of the repeats.
  std::vector<int32_t> repeated_words;  // The first word of the step that each repeats.
};

/// `weights` are a panel's, four to a word.
LightWeights lighten(std::vector<int16_t> weights, int64_t lanes, Form form);

/// About how many repeats there are for each step, judging by a sample.
double estimate_repeats(const Convolution& problem, int64_t lanes, Form form);

}  // namespace assay::kernels::conv
