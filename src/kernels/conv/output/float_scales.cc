#include "kernels/conv/output/float_scales.h"

namespace assay::kernels::conv {

FloatScales::FloatScales(std::span<const Scale> scales, Rounding rounding, int64_t panel_lanes)
    : high(scales.size()),
      low(scales.size()),
      round_positive(scales.size()),
      round_negative(scales.size()),
      is_exact(scales.size() / panel_lanes, true) {
  for (int64_t i = 0; i < std::ssize(scales); ++i) {
    const double unit = 1 / static_cast<double>(uint64_t{1} << scales[i].shift);
    const double scale = scales[i].multiplier * unit;
    const bool rounds_twice = rounding == Rounding::kDouble && scales[i].can_round_twice();
    const double nudge = rounds_twice ? 0x1p30 * unit : 0;
    if (scale >= 1 || (scale != 0 && 257 * 0x1p-24 >= (0.5 - nudge) * scale)) {
      is_exact[i / panel_lanes] = false;
      are_all_exact = false;
      continue;
    }
    high[i] = static_cast<float>(static_cast<int32_t>(scale * 0x1p24)) * 0x1p-24F;
    low[i] = static_cast<float>(scale - high[i]);
    round_positive[i] = static_cast<float>(0.5 + nudge);
    round_negative[i] = static_cast<float>(0.5 - nudge);
  }
}

}  // namespace assay::kernels::conv
