#include "kernels/resize/resize.h"

#include <algorithm>
#include <cmath>

#include "backends/cpu/steps/elements.h"
#include "backends/cpu/steps/selectors.h"
#include "base/sizes.h"
#include "fusion/stages.h"
#include "ops/families/sampling.h"

namespace assay::cpu {
namespace {

using kernels::LinearTap;

// A resize of the node's shapes, whose taps are `tap(axis, position)`; axis 0 is the rows.
template <class Tap>
kernels::Resize<Tap> resize_with(const Selection& selection, const graph::Node& node,
                                 FunctionRef<Tap(int, int64_t)> tap) {
  const Shape& input = selection.type(node.inputs[0]).shape;
  const Shape& output = selection.type(node.outputs[0]).shape;
  kernels::Resize<Tap> resize{input[0], input[1], input[2], input[3]};
  for (int64_t row = 0; row < output[1]; ++row) resize.rows.push_back(tap(0, row));
  for (int64_t column = 0; column < output[2]; ++column) resize.columns.push_back(tap(1, column));
  return resize;
}

// The weights of TOSA's RESIZE, which add up to the numerator of its scale.
LinearTap<int32_t> tosa_tap(const Selection& selection, const graph::Node& node, int axis,
                            int64_t output) {
  const ops::Operand scale = selection.operand(node.inputs[1]);
  const int64_t unit = scale.integer(2 * axis);
  const int64_t place =
      output * scale.integer(2 * axis + 1) + selection.operand(node.inputs[2]).integer(axis);
  const int64_t index = divide_down(place, unit);
  const int64_t last = selection.type(node.inputs[0]).shape[axis + 1] - 1;
  const int64_t fraction = place - index * unit;
  return {std::clamp<int64_t>(index, 0, last), std::clamp<int64_t>(index + 1, 0, last),
          static_cast<int32_t>(unit - fraction), static_cast<int32_t>(fraction)};
}

// Takes in a RESCALE to int8 after the sums, which would be four times as large.
std::optional<kernels::ResizeScaling> absorb_rescale(const Selection& selection, Step& step) {
  const std::optional<fusion::RescaleStage> stage =
      fusion::match_rescale(selection, step.outputs[0]);
  if (!stage || stage->spec.scales.size() != 1 || stage->dtype != DType::kInt8) return std::nullopt;
  step.extend(*stage);
  return kernels::ResizeScaling{.scale = stage->spec.scales[0],
                                .rounding = stage->spec.rounding,
                                .zero_point = static_cast<int32_t>(stage->spec.output_zp)};
}

// Of a BILINEAR_SAMPLE, as a float or with 10 fraction bits.
template <class Weight>
LinearTap<Weight> listed_tap(const Selection& selection, const graph::Node& node, int axis,
                             int64_t output) {
  const ops::Operand positions = selection.operand(node.inputs[axis + 1]);
  const auto tap =
      ops::sample_at<double>(positions, output, selection.type(node.inputs[0]).shape[axis + 1]);
  const double unit = std::is_floating_point_v<Weight> ? 1 : 1 << ops::kSampleFractionBits;
  const auto weight =
      static_cast<Weight>(positions.is_float() ? tap.fraction * unit : tap.fraction);
  return {tap.first, tap.second, static_cast<Weight>(unit) - weight, weight};
}

// Whether all positions lie in or beside the input. Others would have weights that overflow.
bool has_near_positions(const Selection& selection, const graph::Node& node) {
  for (const int axis : {1, 2}) {
    const ops::Operand positions = selection.operand(node.inputs[axis]);
    if (!positions.known()) return false;
    const double unit = positions.is_float() ? 1 : 1 << ops::kSampleFractionBits;
    const auto size = static_cast<double>(selection.type(node.inputs[0]).shape[axis]);
    for (int64_t i = 0; i < positions.size(); ++i) {
      if (!(positions.real(i) >= -unit && positions.real(i) <= size * unit)) return false;
    }
  }
  return true;
}

// With weights in 64ths, float32 holds every product and sum of bytes exactly, as integers do.
bool has_coarse_positions(const Selection& selection, const graph::Node& node) {
  const auto is_coarse = [](float position) { return std::floor(position * 64) == position * 64; };
  return std::ranges::all_of(selection.operand(node.inputs[1]).as<const float>(), is_coarse) &&
         std::ranges::all_of(selection.operand(node.inputs[2]).as<const float>(), is_coarse);
}

}  // namespace

std::optional<Step> select_bilinear_sample(const Selection& selection, int index) {
  const graph::Node& node = selection.node(index);
  if (node.op != Op::kBilinearSample || !has_near_positions(selection, node)) return std::nullopt;
  const graph::TensorType& input = selection.type(node.inputs[0]);
  const bool float_positions = selection.operand(node.inputs[1]).is_float();
  if (is_float(input.dtype) || (float_positions && !has_coarse_positions(selection, node))) {
    const auto tap = [&](int axis, int64_t output) {
      return listed_tap<float>(selection, node, axis, output);
    };
    return step_of(selection.on_first_input(index),
                   kernels::make_float_bilinear_resize(
                       resize_with<LinearTap<float>>(selection, node, tap), *element_of(input)));
  }
  const auto tap = [&](int axis, int64_t output) {
    return listed_tap<int32_t>(selection, node, axis, output);
  };
  const kernels::ResizeScaling scaling{
      .scale = {1, 2 * ops::kSampleFractionBits},
      .ties_away = !float_positions && node.attributes.get(attr::kTiesAway)};
  const kernels::IntegerResize resize{resize_with<LinearTap<int32_t>>(selection, node, tap),
                                      scaling};
  return step_of(selection.on_first_input(index),
                 input.dtype == DType::kInt16
                     ? kernels::make_wide_bilinear_resize(resize)
                     : kernels::make_integer_bilinear_resize(resize, selection.threads()));
}

std::optional<Step> select_resize(const Selection& selection, int index) {
  const graph::Node& node = selection.node(index);
  if (node.op != Op::kResize || selection.type(node.inputs[0]).block_scaled) return std::nullopt;
  const DType dtype = selection.type(node.inputs[0]).dtype;
  const auto tap = [&](int axis, int64_t output) {
    return tosa_tap(selection, node, axis, output);
  };
  Step step{selection.on_first_input(index)};
  if (node.attributes.get(attr::kMode) == ResizeMode::kNearest) {
    const auto nearest = [&](int axis, int64_t output) {
      const LinearTap<int32_t> both = tap(axis, output);
      return both.second_weight >= both.first_weight ? both.second : both.first;
    };
    step.kernel = kernels::make_nearest_resize(resize_with<int64_t>(selection, node, nearest),
                                               static_cast<int64_t>(size_of(dtype)));
  } else if (dtype == DType::kInt8) {
    step.kernel = kernels::make_integer_bilinear_resize(
        {resize_with<LinearTap<int32_t>>(selection, node, tap), absorb_rescale(selection, step)},
        selection.threads());
  } else if (dtype == DType::kInt16) {
    step.kernel =
        kernels::make_wide_bilinear_resize({resize_with<LinearTap<int32_t>>(selection, node, tap)});
  } else if (dtype == DType::kFloat32) {
    const auto fractions = [&](int axis, int64_t output) {
      const auto [first, second, first_weight, second_weight] = tap(axis, output);
      const auto unit = static_cast<float>(first_weight + second_weight);
      return LinearTap<float>{first, second, first_weight / unit, second_weight / unit};
    };
    step.kernel = kernels::make_float_bilinear_resize(
        resize_with<LinearTap<float>>(selection, node, fractions), kernels::Element::kFloat32);
  } else {
    return std::nullopt;
  }
  return step;
}

}  // namespace assay::cpu
