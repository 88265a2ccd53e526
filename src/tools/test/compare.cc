#include "tools/test/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "graph/elements.h"
#include "graph/fit.h"
#include "graph/tensor_type.h"
#include "ops/accuracy.h"

namespace assay::tools {
namespace {

using graph::load_integer;
using graph::load_real;

std::string element_text(const TensorView& tensor, int64_t offset) {
  if (tensor.dtype == DType::kFloat32)
    return fmt::to_string(graph::load<float>(tensor.data, offset));
  if (is_float(tensor.dtype)) return fmt::to_string(load_real(tensor.dtype, tensor.data, offset));
  return fmt::to_string(load_integer(tensor.dtype, tensor.data, offset));
}

Mismatch compare_floats(const TensorView& result, const TensorView& expected,
                        const Tolerance& tolerance) {
  const ops::FloatTraits traits(result.dtype);
  const auto bound = [&](double wanted) {
    if (!std::isfinite(wanted)) return 0.0;
    return tolerance.ulps * traits.ulp(wanted) + tolerance.relative * std::abs(wanted) +
           tolerance.absolute;
  };
  return find_mismatch(
      result, expected,
      [&](int64_t i) {
        const double value = load_real(result.dtype, result.data, i);
        const double wanted = load_real(expected.dtype, expected.data, i);
        if (std::isnan(wanted)) return std::isnan(value);
        return value == wanted || std::abs(value - wanted) <= bound(wanted);
      },
      [&](int64_t i) {
        return fmt::format("bound {:g}", bound(load_real(expected.dtype, expected.data, i)));
      });
}

}  // namespace

Mismatch compare(const TensorView& result, const TensorView& expected, const Tolerance& tolerance) {
  if (is_float(result.dtype) != is_float(expected.dtype)) {
    return fmt::format("the type is {}, expected {}", name_of(result.dtype),
                       name_of(expected.dtype));
  }
  if (is_float(result.dtype)) return compare_floats(result, expected, tolerance);
  return find_mismatch(
      result, expected,
      [&](int64_t i) {
        return load_integer(result.dtype, result.data, i) ==
               load_integer(expected.dtype, expected.data, i);
      },
      [](int64_t) { return std::string("bound 0"); });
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

}  // namespace assay::tools
