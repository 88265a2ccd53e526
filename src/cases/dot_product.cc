#include "cases/dot_product.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "graph/elements.h"
#include "ops/accuracy.h"

namespace assay::cases {
namespace {

bool rounds_to_infinity(double value, const ops::FloatTraits& traits) {
  return traits.has_infinity && value > traits.largest &&
         value >= traits.largest + traits.ulp(traits.largest) / 2;
}

}  // namespace

Mismatch check_dot_product(const TensorView& result, const Tensor& reference, const Tensor& bounds,
                           const DotProductLimits& limits) {
  const ops::FloatTraits traits(result.dtype);
  const double half_ulp = std::ldexp(0.5, -traits.fraction_bits);
  const std::span<const double> references = reference.values<double>();
  const std::span<const double> magnitudes = bounds.values<double>();
  const auto unit = [&](int64_t i) {
    return magnitudes[i] == 0 ? 0 : std::max(magnitudes[i] * half_ulp, traits.smallest_normal);
  };

  double sum = 0, sum_of_squares = 0;
  const auto passes = [&](int64_t i) {
    const double value = graph::load_real(result.dtype, result.data, i);
    if (std::isnan(references[i])) return std::isnan(value);
    const double worst = magnitudes[i] * (1 + limits.absolute * half_ulp);
    if (std::isnan(magnitudes[i]) || rounds_to_infinity(worst, traits)) return true;
    if (magnitudes[i] == 0) return references[i] == 0 && value == 0;
    const double error = (value - references[i]) / unit(i);
    sum += error;
    sum_of_squares += error * error;
    return std::abs(error) <= limits.absolute;
  };
  const auto bound = [&](int64_t i) {
    return fmt::format("bound {:g}", limits.absolute * unit(i));
  };
  if (Mismatch mismatch = find_mismatch(result, reference, passes, bound)) return mismatch;

  const double most_squares = limits.variance * static_cast<double>(reference.size());
  if (limits.unbiased && std::abs(sum) > std::sqrt(10 * most_squares)) {
    return fmt::format("the errors are biased: their sum is {:g}, bound {:g}", sum,
                       std::sqrt(10 * most_squares));
  }
  if (sum_of_squares > most_squares) {
    return fmt::format("the errors vary too much: their squares sum to {:g}, bound {:g}",
                       sum_of_squares, most_squares);
  }
  return std::nullopt;
}

}  // namespace assay::cases
