#include "formats/benchdnn/products.h"

#include <algorithm>

#include "graph/elements.h"

namespace assay::formats::benchdnn {
namespace {

using ops::Expr;

graph::Attributes geometry_of(const std::vector<Axis>& axes, int64_t groups) {
  Shape pad, stride, dilation;
  for (const Axis& axis : axes) {
    pad.insert(pad.end(), {axis.padding, axis.padding_after()});
    stride.push_back(axis.stride);
    dilation.push_back(axis.dilation());
  }
  return {{attr::kPad, pad},
          {attr::kStride, stride},
          {attr::kDilation, dilation},
          {attr::kGroups, groups}};
}

Expr number(const Expr& beside, DType dtype, int64_t value) {
  return {beside.builder(), beside.builder().integer(dtype, value)};
}

Expr zero_point_of(const Factor& factor) {
  return number(factor.values, factor.values.dtype(), factor.zero_point);
}

Expr convolve(Op op, graph::Attributes geometry, const Factor& source, const Factor& weights,
              const Expr& bias) {
  geometry.set(attr::kAccType, is_float(bias.dtype()) ? DType::kFloat32 : DType::kInt32);
  return source.values.apply(
      op,
      {weights.values, bias.reshape({bias.size()}), zero_point_of(source), zero_point_of(weights)},
      bias.dtype(), std::move(geometry));
}

// Within each group, the input and the output channels of the weights trade places.
Expr swap_channels(const Expr& weights, int64_t groups) {
  Shape shape = weights.shape();
  const int64_t outputs = shape.front() / groups, inputs = shape.back();
  shape.front() = groups * inputs;
  shape.back() = outputs;
  return weights.reshape({groups, outputs, -1, inputs}).transpose({0, 3, 2, 1}).reshape(shape);
}

// One matrix of weights makes a pointwise convolution, whose kernel also adds the bias.
Expr multiply_by_one_matrix(const Factor& source, const Factor& weights, const Expr& bias) {
  const int64_t depth = weights.values.dim(-2), columns = weights.values.dim(-1);
  const Expr rows = source.values.reshape({1, -1, depth});
  const Expr filters =
      weights.values.reshape({depth, columns}).transpose({1, 0}).reshape({columns, 1, depth});
  const Axis pointwise{.input = rows.dim(1), .output = rows.dim(1), .kernel = 1};
  Shape shape = source.values.shape();
  shape.back() = columns;
  return convolve(Op::kGroupedConv, geometry_of({pointwise}, 1), {rows, source.zero_point},
                  {filters, weights.zero_point}, bias)
      .reshape(shape);
}

// In float32 or int32.
Expr multiply_matrices(const Factor& source, Factor weights) {
  const DType dtype = source.values.dtype();
  if (dtype == DType::kInt16) {
    // MATMUL takes int16 only on both sides, and without zero points.
    const Expr centred =
        weights.values.cast(DType::kInt32) - static_cast<double>(weights.zero_point);
    weights = {centred.cast(dtype)};
  }
  const DType sums = is_float(dtype)          ? DType::kFloat32
                     : dtype == DType::kInt16 ? DType::kInt48
                                              : DType::kInt32;
  const Expr result = source.values.apply(
      Op::kMatmul, {weights.values, zero_point_of(source), zero_point_of(weights)}, sums);
  if (sums != DType::kInt48) return result;
  return result.rescale(DType::kInt32, {.scales = {{1 << 14, 14}}, .scale32 = false});
}

bool is_zero(const Expr& constant) {
  return constant.size() == 1 && graph::load_real(constant.dtype(), constant.data().data(), 0) == 0;
}

}  // namespace

Expr product(const Descriptor& sizes, const Factor& source, const Factor& weights,
             const Expr& bias) {
  return convolve(sizes.is_transposed ? Op::kGroupedTransposeConv : Op::kGroupedConv,
                  geometry_of(sizes.axes, sizes.groups), source, weights, bias);
}

Expr product(const Matrices& sizes, const Factor& source, const Factor& weights, const Expr& bias) {
  const bool is_one_matrix = weights.values.size() == sizes.source.back() * sizes.weights.back();
  if (is_one_matrix && bias.size() == bias.dim(-1))
    return multiply_by_one_matrix(source, weights, bias);
  const Expr sums = multiply_matrices(source, weights);
  return (is_zero(bias) ? sums : sums + bias.cast(sums.dtype())).cast(bias.dtype());
}

// A deconvolution is the source gradient of a convolution, and so its own is that convolution.
Expr source_gradient(const Descriptor& sizes, const Expr& gradient, const Expr& weights,
                     DType dtype) {
  const graph::Attributes geometry = geometry_of(sizes.axes, sizes.groups);
  if (!sizes.is_transposed)
    return gradient.apply(Op::kConvInputGradient, {weights}, dtype, geometry);
  return convolve(Op::kGroupedConv, geometry, {gradient}, {swap_channels(weights, sizes.groups)},
                  number(gradient, dtype, 0));
}

Expr weight_gradient(const Descriptor& sizes, const Expr& gradient, const Expr& source,
                     DType dtype) {
  const graph::Attributes geometry = geometry_of(sizes.axes, sizes.groups);
  if (!sizes.is_transposed)
    return gradient.apply(Op::kConvWeightGradient, {source}, dtype, geometry);
  return swap_channels(source.apply(Op::kConvWeightGradient, {gradient}, dtype, geometry),
                       sizes.groups);
}

}  // namespace assay::formats::benchdnn
