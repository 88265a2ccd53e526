#include "assay/quantize.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/text.h"
#include "graph/elements.h"
#include "graph/fit.h"
#include "graph/tensor_type.h"

namespace assay {
namespace {

// How many elements in a row share a scale. Axes count from the last, which every array has.
int64_t run_length(std::span<const int64_t> shape, const TensorInfo& tensor) {
  const Quantization& quantization = tensor.quantization;
  if (quantization.scales.size() == 1) return graph::element_count(shape);
  const int64_t axis = quantization.axis + std::ssize(shape) - std::ssize(tensor.shape);
  if (axis < 0 || axis >= std::ssize(shape) || shape[axis] != std::ssize(quantization.scales)) {
    fail<InputError>("tensor {} has {} scales along axis {} of {}, but the array's shape is {}",
                     quote(tensor.name), quantization.scales.size(), quantization.axis,
                     graph::to_string(tensor.shape), graph::to_string(shape));
  }
  return graph::element_count(shape.subspan(axis + 1));
}

// Calls `visit(offset, scale, zero_point)` for each element of an array of `shape`.
template <class Visit>
void for_each_element(std::span<const int64_t> shape, const TensorInfo& tensor,
                      const Visit& visit) {
  const std::vector<float>& scales = tensor.quantization.scales;
  const std::vector<int64_t>& zero_points = tensor.quantization.zero_points;
  if (scales.empty()) {
    fail<InputError>("the model states no scale for tensor {}, which is {}", quote(tensor.name),
                     name_of(tensor.dtype));
  }
  const int64_t size = graph::element_count(shape), length = run_length(shape, tensor);
  for (int64_t start = 0; start < size; start += length) {
    const size_t channel = start / length % scales.size();
    const float scale = scales[channel];
    if (!(scale > 0 && std::isfinite(scale))) {
      fail<InputError>("tensor {} has the scale {}", quote(tensor.name), scale);
    }
    const int64_t zero_point = zero_points.empty() ? 0 : zero_points[channel % zero_points.size()];
    for (int64_t i = start; i < start + length; ++i) {
      visit(i, scale, static_cast<double>(zero_point));
    }
  }
}

float load_float(const TensorView& array, int64_t offset) {
  if (array.dtype == DType::kFloat32) return graph::load<float>(array.data, offset);
  return static_cast<float>(graph::load_real(array.dtype, array.data, offset));
}

}  // namespace

Tensor quantize(const TensorView& reals, const TensorInfo& tensor) {
  if (is_float(tensor.dtype)) return graph::convert(reals, tensor.dtype);
  Tensor integers(tensor.dtype, Shape(reals.shape.begin(), reals.shape.end()));
  const int64_t highest = graph::highest_integer(tensor.dtype);
  const auto floor = static_cast<double>(graph::lowest_integer(tensor.dtype));
  const auto ceiling = static_cast<double>(highest);
  for_each_element(reals.shape, tensor, [&](int64_t i, float scale, double zero_point) {
    const double steps = std::round(load_float(reals, i) / scale) + zero_point;
    if (std::isnan(steps)) {
      fail<InputError>("the value at {} is NaN, which no integer stands for",
                       graph::to_string(graph::coordinates(reals.shape, i)));
    }
    // int64's highest value is not a double.
    const int64_t value = steps < ceiling ? static_cast<int64_t>(std::max(steps, floor)) : highest;
    graph::store_integer(tensor.dtype, integers.bytes().data(), i, value);
  });
  return integers;
}

Tensor dequantize(const TensorView& integers, const TensorInfo& tensor) {
  if (is_float(tensor.dtype)) {
    return graph::convert(graph::convert(integers, tensor.dtype), DType::kFloat32);
  }
  Tensor reals(DType::kFloat32, Shape(integers.shape.begin(), integers.shape.end()));
  const std::span<float> values = reals.values<float>();
  for_each_element(integers.shape, tensor, [&](int64_t i, float scale, double zero_point) {
    const double steps = graph::load_real(integers.dtype, integers.data, i) - zero_point;
    values[i] = static_cast<float>(steps * scale);
  });
  return reals;
}

}  // namespace assay
