// Pools, reductions and arg-max.
#include <algorithm>

#include "kernels/pool/pool.h"
#include "kernels/reduce/reduce.h"
#include "kernels/reduce/weighted_sum.h"
#include "ops/families/numbers.h"
#include "ops/families/pooling.h"
#include "ops/families/rescale.h"
#include "ops/validate.h"
#include "runtime/steps/elements.h"
#include "runtime/steps/geometry.h"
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
  if (!spec || spec->scales.size() != 1 || !spec->scales[0].is_one() ||
      bits_of(selection.type(input).dtype) > 16) {
    return std::nullopt;
  }
  const Reduction reduction{.element = *element_of(selection.type(input)),
                            .shape = shape,
                            .zero_point = static_cast<int32_t>(spec->input_zp)};
  return Step{{index, widening}, {input}, sum.outputs, kernels::make_reduction(reduction)};
}

// The int16 values of a constant that is broadcast along no axis of `shape` but the first.
std::optional<std::vector<int16_t>> row_weights(const ops::Operand& weights, const Shape& shape) {
  if (!weights.known() ||
      !std::equal(shape.begin() + 1, shape.end(), weights.shape().begin() + 1)) {
    return std::nullopt;
  }
  const std::span wide = weights.as<const int32_t>();
  std::vector<int16_t> narrow(wide.begin(), wide.end());
  if (!std::ranges::equal(narrow, wide)) return std::nullopt;
  return narrow;
}

// A sum of rows that takes in a CAST, perhaps a SUB of a zero point, and a MUL by a constant.
std::optional<Step> weighted_sum(const Selection& selection, int index,
                                 kernels::ReducedShape shape) {
  Step step{{index}, {selection.node(index).inputs[0]}, selection.node(index).outputs};
  const auto absorb = [&](std::string_view op) -> const graph::Node* {
    const int producer = selection.fusable_producer(step.inputs[0], op);
    if (producer == graph::kNone) return nullptr;
    step.nodes.push_back(producer);
    step.inputs[0] = selection.node(producer).inputs[0];
    return &selection.node(producer);
  };
  absorb("RESHAPE");
  const graph::Node* multiply = absorb("MUL");
  if (multiply == nullptr || shape.inner != 1 || shape.outer == 0) return std::nullopt;
  const graph::Node* centring = absorb("SUB");
  if (absorb("CAST") == nullptr ||
      selection.node(step.nodes.back()).attributes.flag("input_unsigned")) {
    return std::nullopt;
  }
  const graph::TensorType& input = selection.type(step.inputs[0]);
  const graph::TensorType& products = selection.type(multiply->outputs[0]);
  const ops::Operand factor = selection.operand(multiply->inputs[1]);
  const ops::Operand shift = selection.operand(multiply->inputs[2]);
  if ((input.dtype != DType::kInt8 && input.dtype != DType::kInt16) || input.rank() == 0 ||
      input.shape != products.shape || factor.dtype() != DType::kInt32 || !shift.known() ||
      shift.integer(0) != 0 || factor.size() % shape.length != 0) {
    return std::nullopt;
  }
  std::optional<std::vector<int16_t>> weights = row_weights(factor, input.shape);
  if (!weights) return std::nullopt;
  kernels::WeightedSum sum{*element_of(input), input.size() / factor.size(), shape.length,
                           std::move(*weights)};
  if (centring != nullptr) {
    const ops::Operand zero_point = selection.operand(centring->inputs[1]);
    if (input.dtype != DType::kInt8 || !zero_point.known() || zero_point.size() != 1)
      return std::nullopt;
    sum.zero_point = static_cast<int8_t>(zero_point.integer(0));
    if (sum.zero_point != zero_point.integer(0)) return std::nullopt;
  }
  step.kernel = kernels::make_weighted_sum(sum);
  return step;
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
      .height = kernel_axis(rows),
      .width = kernel_axis(columns),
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
  if (std::optional<Step> step = sum ? weighted_sum(selection, index, shape) : std::nullopt)
    return step;
  const Reduction::Kind kind = sum                       ? Reduction::Kind::kSum
                               : node.op == "REDUCE_MAX" ? Reduction::Kind::kMaximum
                                                         : Reduction::Kind::kMinimum;
  return selection.step_on_first_input(
      index, kernels::make_reduction({kind, *element, shape, !sum && ignores_nan(node)}));
}

}  // namespace assay::runtime
