#include "fusion/product.h"

#include <algorithm>
#include <utility>

#include "ops/operator.h"

namespace assay::fusion {
namespace {

using graph::kNone;
using graph::ValueId;

std::optional<Crop> match_crop(const Cover& cover, ValueId input) {
  const int index = cover.fusable_producer(input, Op::kSlice);
  if (index == kNone) return std::nullopt;
  const graph::Node& slice = cover.node(index);
  const std::span start = cover.operand(slice.inputs[1]).as<const int64_t>();
  return Crop{index, slice.inputs[0], {start.begin(), start.end()}};
}

bool only_narrows(const RescaleStage& stage) {
  return stage.dtype == DType::kInt32 && std::ranges::all_of(stage.spec.scales, &Scale::is_one);
}

// The value that the last node of a stage reads from it.
ValueId last_input(const Cover& cover, const Stage& stage, ValueId first) {
  return stage.nodes.size() == 1 ? first : cover.node(stage.nodes.end()[-2]).outputs[0];
}

std::optional<Residual> match_float_residual(const Cover& cover, ValueId value) {
  const std::optional<Stage> add = match_reader(cover, value, Op::kAdd, Reshapes::kPass);
  if (!add) return std::nullopt;
  const std::vector<ValueId>& terms = cover.node(add->nodes.back()).inputs;
  if (cover.type(terms[0]) != cover.type(terms[1])) return std::nullopt;
  Residual residual{*add, terms[terms[0] == last_input(cover, *add, value) ? 1 : 0]};
  if (const std::optional<ClampStage> clamp = match_clamp(cover, add->output, Reshapes::kPass)) {
    residual.nodes.insert(residual.nodes.end(), clamp->nodes.begin(), clamp->nodes.end());
    residual.output = clamp->output;
    residual.bounds = clamp->bounds;
  }
  return residual;
}

std::optional<Residual> match_quantized_residual(const Cover& cover, ValueId value) {
  const std::optional<Stage> widening = match_reader(cover, value, Op::kRescale, Reshapes::kPass);
  if (!widening) return std::nullopt;
  int node = widening->nodes.back();
  while (cover.is_free(node) && cover.node(node).op == Op::kRescale) {
    node = cover.dataflow().sole_reader(cover.node(node).outputs[0]);
  }
  if (!cover.is_free(node) || cover.node(node).op == Op::kMul) return std::nullopt;
  std::optional<QuantizedArithmetic> sum = match_quantized_arithmetic(cover, node);
  if (!sum || sum->terms[0].shape != sum->terms[1].shape) return std::nullopt;
  const std::vector<ValueId>& terms = sum->group.inputs;
  const ValueId ours = last_input(cover, *widening, value);
  if (terms[0] != ours && terms[1] != ours) return std::nullopt;

  Residual residual{{{widening->nodes.begin(), widening->nodes.end() - 1}, sum->group.outputs[0]},
                    terms[terms[0] == ours ? 1 : 0]};
  residual.nodes.insert(residual.nodes.end(), sum->group.nodes.begin(), sum->group.nodes.end());
  residual.quantized = std::move(sum);
  return residual;
}

}  // namespace

Product match_product(const Cover& cover, int index) {
  const graph::Node& node = cover.node(index);
  Product product{index};
  if (ops::has_trait(node.op, ops::kConvolution)) product.crop = match_crop(cover, node.inputs[0]);

  ValueId value = node.outputs[0];
  const graph::TensorType& sums = cover.type(value);
  if (!is_float(sums.dtype)) {
    std::optional<RescaleStage> rescale = match_rescale(cover, value, Reshapes::kPass);
    if (rescale && sums.dtype == DType::kInt48 && only_narrows(*rescale)) {
      product.narrowing =
          std::exchange(rescale, match_rescale(cover, rescale->output, Reshapes::kPass));
    }
    if (!rescale) return product;
    std::vector<Scale>& scales = rescale->spec.scales;
    if (scales.size() == 1) scales.resize(sums.shape.back(), Scale{scales[0]});
    if (std::ssize(scales) != sums.shape.back()) return product;
    value = rescale->output;
    product.rescale = std::move(rescale);
  }
  product.clamp = match_clamp(cover, value, Reshapes::kPass);
  if (product.clamp) value = product.clamp->output;
  product.residual = is_float(sums.dtype) ? match_float_residual(cover, value)
                                          : match_quantized_residual(cover, value);
  return product;
}

}  // namespace assay::fusion
