#include "base/dynamic_grid.h"

#include <algorithm>
#include <cmath>

namespace assay {
namespace {

DynamicGrid symmetric_grid(float lowest, float highest) {
  const float range = std::max(-lowest, highest);
  return {range / 127, 127 / range};
}

DynamicGrid asymmetric_grid(double lowest, double highest) {
  const double scale = (highest - lowest) / 255;
  // It is worked out from the end that loses less precision.
  const bool from_below = 128 - lowest / scale < 127 + highest / scale;
  const double zero_point = from_below ? -128 - lowest / scale : 127 - highest / scale;
  return {static_cast<float>(scale), 1 / static_cast<float>(scale),
          static_cast<float>(std::round(std::clamp(zero_point, -128.0, 127.0))), -128};
}

}  // namespace

DynamicGrid dynamic_grid(float lowest, float highest, bool symmetric) {
  if (lowest == highest) return {};
  return symmetric ? symmetric_grid(lowest, highest) : asymmetric_grid(lowest, highest);
}

}  // namespace assay
