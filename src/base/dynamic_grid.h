// The 8-bit grid onto which TFLite puts float activations as they arrive.
#pragma once

namespace assay {

/// A number x lies at clamp(round(zero_point + x * inverse_scale), lowest, 127).
struct DynamicGrid {
  float scale = 1;
  float inverse_scale = 1;
  float zero_point = 0;
  float lowest = -127;
};

/// For numbers from `lowest` <= 0 to `highest` >= 0.
DynamicGrid dynamic_grid(float lowest, float highest, bool symmetric);

}  // namespace assay
