#include "cases/allowance.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>

namespace assay::cases {

bool Allowance::admits(const ops::FloatTraits& traits, double value, double reference) const {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (std::isnan(reference)) return !traits.has_nan || std::isnan(value);
  if (!std::isfinite(outwards)) return true;

  const bool mirrored = reference < 0;
  if (mirrored) value = -value;
  const double top = mirrored ? -traits.lowest : traits.largest;
  const double bottom = mirrored ? -traits.largest : traits.lowest;
  const bool saturates = !traits.has_nan;
  double high = std::abs(reference) + outwards, low = std::abs(reference) - inwards;
  if (high > top) high = saturates ? top : kInfinity;
  if (low > top) low = high;
  if (low < bottom) low = saturates ? bottom : -kInfinity;

  if (traits.may_flush && value == 0) return low < traits.smallest_normal;
  if (std::isnan(value)) return !traits.has_infinity && high == kInfinity;
  return value >= low && value <= high;
}

std::string Allowance::text() const {
  if (inwards == outwards) return fmt::format("bound {:g}", outwards);
  return fmt::format("bound {:g}, or {:g} towards zero", outwards, inwards);
}

}  // namespace assay::cases
