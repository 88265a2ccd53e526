// Scales for int8 outputs as two float multiply-adds, which give apply_scale's very integers in
// half of its instructions.
//
// apply_scale(x) is floor(x * a + b), where a is the scale and b is 1/2 plus any nudge of double
// rounding. Let `high` be a, rounded down to a multiple of 2^-24, and `low` the rest. With both
// operations rounded down,
//
//     floor(fma(x, high, fma(x, low, b)))
//
// is exact while the inner sum is below 1: it then loses only bits below 2^-24, and x * high has
// none that they could carry with. That must hold for all x whose results lie within 257 of zero.
// Beyond them the formula is still monotone, and so saturates as it should.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/fixed_point.h"

namespace assay::kernels::conv {

struct FloatScales {
  FloatScales(std::span<const Scale> scales, Rounding rounding, int64_t panel_lanes);

  std::vector<float> high;
  std::vector<float> low;
  std::vector<float> round_positive;
  std::vector<float> round_negative;
  std::vector<bool> is_exact;  // For each panel.
  bool are_all_exact = true;
};

}  // namespace assay::kernels::conv
