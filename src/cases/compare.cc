#include "cases/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "graph/elements.h"
#include "graph/fit.h"
#include "graph/tensor_type.h"

namespace assay::cases {
namespace {

using graph::load_integer;
using graph::load_real;

std::string element_text(const TensorView& tensor, int64_t offset) {
  if (tensor.dtype == DType::kFloat32)
    return fmt::to_string(graph::load<float>(tensor.data, offset));
  if (is_float(tensor.dtype)) return fmt::to_string(load_real(tensor.dtype, tensor.data, offset));
  return fmt::to_string(load_integer(tensor.dtype, tensor.data, offset));
}

}  // namespace

void check_tolerances(std::optional<double> rtol, std::optional<double> atol) {
  if (rtol.value_or(0) >= 0 && atol.value_or(0) >= 0) return;
  fail<InputError>("--rtol and --atol must be 0 or more");
}

Tolerance tolerance_of_sums(const TensorView& expected) {
  const int fraction_bits = ops::FloatTraits(expected.dtype).fraction_bits;
  const double roundings = fraction_bits > 10 ? 128 : fraction_bits == 10 ? 8 : 4;
  return {.absolute =
              std::ldexp(roundings, -fraction_bits) * std::max(1.0, largest_magnitude(expected))};
}

Tolerance tolerance_of_oracles(const TensorView& expected) {
  if (!is_float(expected.dtype)) return {};
  return {.relative = 1e-4, .absolute = 1e-5 * std::max(1.0, largest_magnitude(expected))};
}

bool Agreement::operator()(int64_t offset) const {
  if (!is_float(result_.dtype)) {
    return load_integer(result_.dtype, result_.data, offset) ==
           load_integer(expected_.dtype, expected_.data, offset);
  }
  const double value = load_real(result_.dtype, result_.data, offset);
  const double wanted = load_real(expected_.dtype, expected_.data, offset);
  if (std::isnan(wanted)) return std::isnan(value);
  return value == wanted || std::abs(value - wanted) <= bound(offset);
}

double Agreement::bound(int64_t offset) const {
  const double wanted = load_real(expected_.dtype, expected_.data, offset);
  if (!is_float(result_.dtype) || !std::isfinite(wanted)) return 0;
  return tolerance_.ulps * traits_.ulp(wanted) + tolerance_.relative * std::abs(wanted) +
         tolerance_.absolute;
}

Mismatch compare(const TensorView& result, const TensorView& expected, const Tolerance& tolerance) {
  if (is_float(result.dtype) != is_float(expected.dtype)) {
    return fmt::format("the type is {}, expected {}", name_of(result.dtype),
                       name_of(expected.dtype));
  }
  const Agreement agrees(result, expected, tolerance);
  return find_mismatch(result, expected, agrees,
                       [&](int64_t i) { return fmt::format("bound {:g}", agrees.bound(i)); });
}

Mismatch find_mismatch(const TensorView& result, const TensorView& expected,
                       FunctionRef<bool(int64_t)> passes, FunctionRef<std::string(int64_t)> bound) {
  if (!std::ranges::equal(result.shape, expected.shape)) {
    return fmt::format("the shape is {}, expected {}", graph::to_string(result.shape),
                       graph::to_string(expected.shape));
  }
  const int64_t size = graph::element_count(result.shape);
  int64_t first = 0, count = 0;
  for (int64_t i = 0; i < size; ++i) {
    if (!passes(i) && count++ == 0) first = i;
  }
  if (count == 0) return std::nullopt;
  return fmt::format("at index {}: got {}, expected {}, {} ({} of {} elements are wrong)",
                     graph::to_string(graph::coordinates(result.shape, first)),
                     element_text(result, first), element_text(expected, first), bound(first),
                     count, size);
}

double largest_magnitude(const TensorView& tensor) {
  double largest = 0;
  for (int64_t i = 0, size = graph::element_count(tensor.shape); i < size; ++i) {
    const double value = load_real(tensor.dtype, tensor.data, i);
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  return largest;
}

}  // namespace assay::cases
