#include "kernels/requantize.h"

#include <algorithm>

namespace assay::kernels {

ScaleTable::ScaleTable(std::span<const Scale> scales, Rounding rounding, bool negatives_matter) {
  for (Scale scale : scales) {
    const int64_t nudge = rounding == Rounding::kDouble && scale.shift > 31 ? 1 << 30 : 0;
    while (scale.shift < 32 && scale.multiplier < 1 << 30) {
      scale = {scale.multiplier * 2, scale.shift + 1};
    }
    const int shift = std::max(scale.shift, 32);
    const int64_t half = int64_t{1} << (shift - 1);
    round_positive[multipliers.size() % 2].push_back(half + nudge);
    round_negative[multipliers.size() % 2].push_back(half - nudge);
    multipliers.push_back(scale.multiplier);
    left_shifts.push_back(shift - scale.shift);
    right_shifts.push_back(shift - 32);
    if (nudge != 0 && negatives_matter) mode = std::max(mode, ScaleMode::kSigned);
    if (scale.shift < 32) mode = ScaleMode::kAmplifying;
  }
}

}  // namespace assay::kernels
