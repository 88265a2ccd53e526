// Pools, reductions and arg-max.
#include <algorithm>

#include "backends/cpu/steps/elements.h"
#include "backends/cpu/steps/geometry.h"
#include "backends/cpu/steps/selectors.h"
#include "fusion/sums.h"
#include "kernels/pool/pool.h"
#include "kernels/reduce/reduce.h"
#include "kernels/reduce/weighted_sum.h"
#include "ops/families/numbers.h"
#include "ops/families/pooling.h"
#include "ops/validate.h"

namespace assay::cpu {
namespace {

using kernels::Reduction;

bool ignores_nan(const graph::Node& node) {
  return node.attributes.get(attr::kNanMode) == NanMode::kIgnore;
}

kernels::ReducedShape around_axis(std::span<const int64_t> shape, int64_t axis) {
  return {graph::element_count(shape.first(axis)), shape[axis],
          graph::element_count(shape.subspan(axis + 1))};
}

std::optional<Step> centred_sum(const Selection& selection, int index,
                                kernels::ReducedShape shape) {
  const std::optional<fusion::CentredSum> match = fusion::match_centred_sum(selection, index);
  if (!match) return std::nullopt;
  const graph::TensorType& input = selection.type(match->group.inputs[0]);
  if (bits_of(input.dtype) > 16) return std::nullopt;
  const Reduction reduction{.element = *element_of(input),
                            .shape = shape,
                            .zero_point = static_cast<int32_t>(match->zero_point)};
  return Step{match->group, kernels::make_reduction(reduction)};
}

// The int16 values of a constant that is broadcast along no axis of `shape` but the first.
std::optional<std::vector<int16_t>> row_weights(const ops::Operand& weights, const Shape& shape) {
  if (!std::equal(shape.begin() + 1, shape.end(), weights.shape().begin() + 1)) {
    return std::nullopt;
  }
  const std::span wide = weights.as<const int32_t>();
  std::vector<int16_t> narrow(wide.begin(), wide.end());
  if (!std::ranges::equal(narrow, wide)) return std::nullopt;
  return narrow;
}

std::optional<Step> weighted_sum(const Selection& selection, int index,
                                 kernels::ReducedShape shape) {
  const std::optional<fusion::WeightedSum> match = fusion::match_weighted_sum(selection, index);
  if (!match || shape.inner != 1 || shape.outer == 0) return std::nullopt;
  const graph::TensorType& input = selection.type(match->group.inputs[0]);
  const ops::Operand factor = selection.operand(match->weights);
  const int64_t zero_point = match->zero_point.value_or(0);
  const bool has_kernel = input.dtype == DType::kInt8
                              ? zero_point == wrap(zero_point, 8)
                              : input.dtype == DType::kInt16 && !match->zero_point;
  if (!has_kernel || input.rank() == 0 || factor.size() % shape.length != 0) return std::nullopt;
  std::optional<std::vector<int16_t>> weights = row_weights(factor, input.shape);
  if (!weights) return std::nullopt;
  kernels::WeightedSum sum{*element_of(input), input.size() / factor.size(), shape.length,
                           std::move(*weights)};
  sum.zero_point = static_cast<int8_t>(zero_point);
  return Step{match->group, kernels::make_weighted_sum(sum)};
}

}  // namespace

std::optional<Step> select_pool(const Selection& selection, int index) {
  const graph::Node& node = selection.node(index);
  const bool average = node.op == Op::kAvgPool2d || node.op == Op::kAvgPool2dAdaptive;
  if (!average && node.op != Op::kMaxPool2d && node.op != Op::kMaxPool2dAdaptive)
    return std::nullopt;
  const std::vector<ops::Operand> inputs = ops::constant_operands(selection.graph(), node);
  const std::optional<kernels::Element> element = element_of(inputs[0].type());
  if (!element || (average && !(inputs[1].known() && inputs[2].known()))) return std::nullopt;

  const ops::Site site(selection.graph(), node, inputs);
  const Shape& output = site.output_type().shape;
  const auto [rows, columns] = ops::pool_window(site);
  kernels::Pool pool{
      .kind = average ? kernels::Pool::Kind::kAverage : kernels::Pool::Kind::kMaximum,
      .element = *element,
      .batch = output[0],
      .height = kernel_axis(rows),
      .width = kernel_axis(columns),
      .channels = output[3],
      .ignore_nan = !average && ignores_nan(node)};
  if (average) {
    pool.input_zero_point = static_cast<int32_t>(ops::zero_point(site, 1));
    pool.output_zero_point = static_cast<int32_t>(ops::zero_point(site, 2));
  }
  return step_of(selection.on_first_input(index), kernels::make_pool(pool));
}

std::optional<Step> select_reduction(const Selection& selection, int index) {
  const graph::Node& node = selection.node(index);
  const bool sum = node.op == Op::kReduceSum;
  if (!sum && node.op != Op::kReduceMax && node.op != Op::kReduceMin && node.op != Op::kArgmax) {
    return std::nullopt;
  }
  const graph::TensorType& input = selection.type(node.inputs[0]);
  const std::optional<kernels::Element> element = element_of(input);
  const kernels::ReducedShape shape = around_axis(input.shape, node.attributes.get(attr::kAxis));
  if (!element || shape.length == 0 || shape.length > INT32_MAX) return std::nullopt;

  if (node.op == Op::kArgmax) {
    const kernels::Element position = *element_of(selection.type(node.outputs[0]));
    return step_of(selection.on_first_input(index),
                   kernels::make_arg_max({*element, position, shape, ignores_nan(node)}));
  }
  if (std::optional<Step> step = sum ? centred_sum(selection, index, shape) : std::nullopt)
    return step;
  if (std::optional<Step> step = sum ? weighted_sum(selection, index, shape) : std::nullopt)
    return step;
  const Reduction::Kind kind = sum                         ? Reduction::Kind::kSum
                               : node.op == Op::kReduceMax ? Reduction::Kind::kMaximum
                                                           : Reduction::Kind::kMinimum;
  return step_of(selection.on_first_input(index),
                 kernels::make_reduction({kind, *element, shape, !sum && ignores_nan(node)}));
}

}  // namespace assay::cpu
