// Changes of scale that the 32-bit lanes of an element-wise program cannot make.
#include <algorithm>
#include <cmath>

#include "backends/cpu/steps/elements.h"
#include "backends/cpu/steps/selectors.h"
#include "fusion/dequantized_sums.h"
#include "fusion/stages.h"
#include "graph/elements.h"
#include "kernels/quantize/dequantize_sums.h"
#include "kernels/quantize/dynamic_quantize.h"
#include "kernels/quantize/real_rescale.h"
#include "kernels/quantize/wide_rescale.h"
#include "ops/families/exact_math.h"

namespace assay::cpu {
namespace {

// Takes in a RESCALE that only adds a zero point and narrows.
void absorb_narrowing(const Selection& selection, kernels::RealRescale& problem, Step& step) {
  const std::optional<fusion::RescaleStage> stage =
      fusion::match_rescale(selection, step.outputs[0]);
  if (!stage || stage->spec.scales != std::vector{Scale{}} || stage->spec.output_unsigned ||
      stage->dtype == DType::kInt32) {
    return;
  }
  problem.output = *element_of(selection.type(stage->output));
  problem.zero_point = static_cast<int32_t>(stage->spec.output_zp);
  problem.min = static_cast<int32_t>(graph::lowest_integer(stage->dtype));
  problem.max = static_cast<int32_t>(graph::highest_integer(stage->dtype));
  step.extend(*stage);
}

template <class T>
std::vector<T> for_each_channel(const ops::Operand& constant, int64_t channels) {
  const std::span values = constant.as<const T>();
  return values.size() == 1 ? std::vector<T>(channels, values[0])
                            : std::vector<T>(values.begin(), values.end());
}

}  // namespace

std::optional<Step> select_wide_rescale(const Selection& selection, int node) {
  const graph::Node& rescale = selection.node(node);
  if (rescale.op != Op::kRescale) return std::nullopt;
  const graph::TensorType& input = selection.type(rescale.inputs[0]);
  if (input.dtype != DType::kInt48 || input.size() == 0) return std::nullopt;
  const std::optional<ops::RescaleSpec> spec = ops::constant_rescale(selection.graph(), rescale);
  if (!spec) return std::nullopt;
  const kernels::WideRescale problem{input.size() / std::ssize(spec->scales), spec->scales,
                                     static_cast<int32_t>(spec->output_zp),
                                     *element_of(selection.type(rescale.outputs[0]))};
  return step_of(selection.on_first_input(node), kernels::make_wide_rescale(problem));
}

std::optional<Step> select_real_rescale(const Selection& selection, int index) {
  const graph::Node& node = selection.node(index);
  if (node.op != Op::kRealRescale || node.inputs.size() != 2) return std::nullopt;
  const ops::Operand scales = selection.operand(node.inputs[0]);
  const graph::TensorType& input = selection.type(node.inputs[1]);
  const auto is_finite = [](double scale) { return std::isfinite(scale); };
  if (!scales.known() || input.size() == 0 || input.rank() == 0 ||
      !std::ranges::all_of(scales.as<const double>(), is_finite)) {
    return std::nullopt;
  }
  kernels::RealRescale problem{
      .input = input.dtype == DType::kInt32 ? kernels::Element::kInt32 : kernels::Element::kInt64,
      .rows = input.size() / input.shape.back(),
      .channels = input.shape.back(),
      .scales = {scales.as<const double>().begin(), scales.as<const double>().end()},
      .min = -ops::kRealRescaleBound,
      .max = ops::kRealRescaleBound};
  Step step{{{index}, {node.inputs[1]}, node.outputs}};
  absorb_narrowing(selection, problem, step);
  step.kernel = kernels::make_real_rescale(problem);
  return step;
}

std::optional<Step> select_dynamic_quantize(const Selection& selection, int index) {
  const graph::Node& node = selection.node(index);
  const bool is_affine = node.op == Op::kDynamicQuantizeAffine;
  if (node.op != Op::kDynamicQuantize && !is_affine) return std::nullopt;
  const graph::TensorType& steps = selection.type(node.outputs[0]);
  return step_of(selection.on_first_input(index),
                 kernels::make_dynamic_quantize(
                     {steps.shape[0], steps.shape[1], *element_of(steps), is_affine}));
}

std::optional<Step> select_dequantize_sums(const Selection& selection, int index) {
  const std::optional<fusion::DequantizedSums> found =
      fusion::match_dequantized_sums(selection, index);
  if (!found) return std::nullopt;
  const graph::TensorType& sums = selection.type(found->group.inputs[0]);
  const int64_t channels = sums.shape.back(), rows = sums.size() / channels;
  kernels::DequantizeSums problem{
      .rows = rows,
      .rows_per_scale = rows / selection.type(found->group.inputs[1]).size(),
      .weight_scales = for_each_channel<float>(selection.operand(found->weight_scales), channels),
      .bias = std::vector(channels, -0.0F),  // It changes no number, not even a zero's sign.
      .joins_scales = found->joins_scales,
      .min = static_cast<float>(found->bounds.min),
      .max = static_cast<float>(found->bounds.max)};
  if (found->filter_sums != graph::kNone)
    problem.filter_sums =
        for_each_channel<int32_t>(selection.operand(found->filter_sums), channels);
  if (found->bias != graph::kNone)
    problem.bias = for_each_channel<float>(selection.operand(found->bias), channels);
  return step_of(found->group, kernels::make_dequantize_sums(std::move(problem)));
}

}  // namespace assay::cpu
