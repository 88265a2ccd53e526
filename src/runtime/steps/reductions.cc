// Pools, reductions and arg-max.
#include "kernels/pool/pool.h"
#include "kernels/reduce/reduce.h"
#include "ops/families/numbers.h"
#include "ops/families/pooling.h"
#include "ops/families/rescale.h"
#include "ops/validate.h"
#include "runtime/steps/elements.h"
#include "runtime/steps/selectors.h"

namespace assay::runtime {
namespace {

using kernels::Reduction;

bool ignores_nan(const graph::Node& node) { return node.attributes.text("nan_mode") == "IGNORE"; }

kernels::ReducedShape around_axis(std::span<const int64_t> shape, int64_t axis) {
  return {graph::element_count(shape.first(axis)), shape[axis],
          graph::element_count(shape.subspan(axis + 1))};
}

// A sum that takes in the RESCALE before it, if that only widens its input and centres it.
std::optional<Step> sum_of_narrow_input(const Selection& selection, int index,
                                        kernels::ReducedShape shape) {
  const graph::Node& sum = selection.node(index);
  const int widening = selection.fusable_producer(sum.inputs[0], "RESCALE");
  if (widening == graph::kNone) return std::nullopt;
  const auto spec = ops::constant_rescale(selection.graph(), selection.node(widening));
  const graph::ValueId input = selection.node(widening).inputs[0];
  if (!spec || spec->scales.size() != 1 ||
      spec->scales[0].multiplier != int64_t{1} << spec->scales[0].shift ||
      bits_of(selection.type(input).dtype) > 16) {
    return std::nullopt;
  }
  const Reduction reduction{.element = *element_of(selection.type(input)),
                            .shape = shape,
                            .zero_point = static_cast<int32_t>(spec->input_zp)};
  return Step{{index, widening}, {input}, sum.outputs, kernels::make_reduction(reduction)};
}

}  // namespace

std::optional<Step> select_pool(const Selection& selection, int index) {
  const graph::Node& node = selection.node(index);
  const bool average = node.op.starts_with("AVG_POOL2D");
  if (!average && !node.op.starts_with("MAX_POOL2D")) return std::nullopt;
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
      .height = {rows.input, output[1], rows.kernel, rows.stride, rows.pad_before},
      .width = {columns.input, output[2], columns.kernel, columns.stride, columns.pad_before},
      .channels = output[3],
      .ignore_nan = !average && ignores_nan(node)};
  if (average) {
    pool.input_zero_point = static_cast<int32_t>(ops::zero_point(site, 1));
    pool.output_zero_point = static_cast<int32_t>(ops::zero_point(site, 2));
  }
  return selection.step_on_first_input(index, kernels::make_pool(pool));
}

std::optional<Step> select_reduction(const Selection& selection, int index) {
  const graph::Node& node = selection.node(index);
  const bool sum = node.op == "REDUCE_SUM";
  if (!sum && node.op != "REDUCE_MAX" && node.op != "REDUCE_MIN" && node.op != "ARGMAX") {
    return std::nullopt;
  }
  const graph::TensorType& input = selection.type(node.inputs[0]);
  const std::optional<kernels::Element> element = element_of(input);
  const kernels::ReducedShape shape = around_axis(input.shape, node.attributes.integer("axis"));
  if (!element || shape.length == 0 || shape.length > INT32_MAX) return std::nullopt;

  if (node.op == "ARGMAX") {
    const kernels::Element position = *element_of(selection.type(node.outputs[0]));
    return selection.step_on_first_input(
        index, kernels::make_arg_max({*element, position, shape, ignores_nan(node)}));
  }
  if (std::optional<Step> step = sum ? sum_of_narrow_input(selection, index, shape) : std::nullopt)
    return step;
  const Reduction::Kind kind = sum                       ? Reduction::Kind::kSum
                               : node.op == "REDUCE_MAX" ? Reduction::Kind::kMaximum
                                                         : Reduction::Kind::kMinimum;
  return selection.step_on_first_input(
      index, kernels::make_reduction({kind, *element, shape, !sum && ignores_nan(node)}));
}

}  // namespace assay::runtime
