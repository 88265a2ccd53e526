#include "kernels/requantize.h"

#include <algorithm>

namespace assay::kernels {

ScaleTable::ScaleTable(std::span<const Scale> scales, Rounding rounding, bool negatives_matter)
    : multipliers(scales.size()), left_shifts(scales.size()), right_shifts(scales.size()) {
  for (int parity = 0; parity < 2; ++parity) {
    round_positive[parity].resize((scales.size() + 1) / 2);
    round_negative[parity].resize((scales.size() + 1) / 2);
  }
  for (size_t i = 0; i < scales.size(); ++i) {
    Scale scale = scales[i];
    const int64_t nudge = rounding == Rounding::kDouble && scale.can_round_twice() ? 1 << 30 : 0;
    while (scale.shift < 32 && scale.multiplier < 1 << 30) {
      scale = {scale.multiplier * 2, scale.shift + 1};
    }
    const int shift = std::max(scale.shift, 32);
    const int64_t half = int64_t{1} << (shift - 1);
    round_positive[i % 2][i / 2] = half + nudge;
    round_negative[i % 2][i / 2] = half - nudge;
    multipliers[i] = scale.multiplier;
    left_shifts[i] = shift - scale.shift;
    right_shifts[i] = shift - 32;
    if (nudge != 0 && negatives_matter) mode = std::max(mode, ScaleMode::kSigned);
    if (scale.shift < 32) mode = ScaleMode::kAmplifying;
  }
}

}  // namespace assay::kernels
