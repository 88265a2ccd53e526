#pragma once

#include <cmath>
#include <cstdint>

#include "ops/operand.h"

namespace assay::ops {

/// Of the integer positions of a BILINEAR_SAMPLE.
inline constexpr int kSampleFractionBits = 10;

/// An output row or column lies `fraction` of the way from the input's `first` to its `second`.
template <class Weight>
struct SamplePlace {
  int64_t first;
  int64_t second;
  Weight fraction;
};

/// Of entry `index` of `positions`, along an axis of `size`.
template <class Weight>
SamplePlace<Weight> sample_at(const Operand& positions, int64_t index, int64_t size) {
  const Weight unit = positions.is_float() ? 1 : 1 << kSampleFractionBits;
  const auto position = static_cast<Weight>(positions.real(index));
  const auto inside = [&](double place) {
    return static_cast<int64_t>(std::fmin(std::fmax(place, 0), static_cast<double>(size - 1)));
  };
  const double place = static_cast<double>(position) / static_cast<double>(unit);
  const int64_t first = inside(std::floor(place));
  return {first, inside(std::ceil(place)), position - static_cast<Weight>(first) * unit};
}

}  // namespace assay::ops
