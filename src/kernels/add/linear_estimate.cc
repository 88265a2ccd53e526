#include "kernels/add/linear_estimate.h"

#include <algorithm>
#include <cmath>

namespace assay::kernels {
namespace {

// slope * x + low <= terms[x + 128] * factor <= slope * x + high, for every int8 x.
struct Band {
  double slope;
  double low;
  double high;
};

Band enclose(const QuantizedAdd::Terms& terms, double factor) {
  const double rise = static_cast<double>(terms.back()) - terms.front();
  Band band{std::round(rise / 255 * factor), HUGE_VAL, -HUGE_VAL};
  for (int x = -128; x < 128; ++x) {
    const double rest = terms[x + 128] * factor - band.slope * x;
    band.low = std::min(band.low, rest);
    band.high = std::max(band.high, rest);
  }
  return band;
}

double largest_magnitude(const QuantizedAdd::Terms& terms) {
  const auto [low, high] = std::minmax_element(terms.begin(), terms.end());
  return std::max(-static_cast<double>(*low), static_cast<double>(*high));
}

}  // namespace

std::optional<LinearEstimate> estimate_linearly(const QuantizedAdd& add) {
  const double largest_sum = largest_magnitude(add.terms[0]) + largest_magnitude(add.terms[1]);
  if (largest_sum > INT32_MAX) return std::nullopt;
  const double scale = std::ldexp(add.scale.multiplier, -add.scale.shift);
  // As many bits of fraction as the largest result leaves. The 2 is room for rounding and doubt.
  const int shift = 30 - std::ilogb(largest_sum * std::abs(scale) + std::abs(add.zero_point) + 2);
  const double one = std::ldexp(1, shift);

  const Band a = enclose(add.terms[0], scale * one);
  const Band b = enclose(add.terms[1], scale * one);
  const bool twice = add.rounding == Rounding::kDouble && add.scale.can_round_twice();
  // The 1 covers the error of the arithmetic in this file many times over.
  const double margin = 1 + (twice ? std::ldexp(one, 30 - add.scale.shift) : 0);
  const double constant = (add.zero_point + 0.5) * one;
  const double high = std::ceil(a.high + b.high + constant + margin);
  const double doubt = high - std::floor(a.low + b.low + constant - margin);
  if (doubt > one / 1024) return std::nullopt;
  return LinearEstimate{.slopes = {static_cast<int32_t>(a.slope), static_cast<int32_t>(b.slope)},
                        .offset = static_cast<int32_t>(high),
                        .doubt = static_cast<int32_t>(doubt),
                        .shift = shift};
}

}  // namespace assay::kernels
