// Steps for convolutions and matrix products.
#include "kernels/conv/convolution.h"

#include <algorithm>
#include <utility>

#include "backends/cpu/steps/elements.h"
#include "backends/cpu/steps/geometry.h"
#include "backends/cpu/steps/product_stages.h"
#include "backends/cpu/steps/selectors.h"
#include "fusion/strided_matrices.h"
#include "kernels/conv/matmul.h"
#include "kernels/conv/transposed.h"
#include "kernels/matmul/row_products.h"
#include "ops/families/convolution.h"
#include "ops/operator.h"
#include "ops/validate.h"

namespace assay::cpu {
namespace {

using kernels::ConvGeometry;
using kernels::Convolution;
using kernels::Element;
using kernels::WeightLayout;

// All these operators take the input and the weights first, and the two zero points last.
using Inputs = ops::ConvolutionInput;

// Empty unless it is a constant that the operator allows.
std::optional<int32_t> zero_point_of(const ops::Operand& operand) {
  if (!operand.known()) return std::nullopt;
  const double value = operand.real(0);
  if (value != 0 && operand.dtype() != DType::kInt8) return std::nullopt;
  return static_cast<int32_t>(value);
}

// An input of the subgraph may well use its whole range, also in another shape. So does a value
// whose range is fitted to it on each run.
bool tends_to_be_small(const Selection& selection, graph::ValueId value) {
  constexpr int kMostMoves = 4;
  for (int moves = 0; moves < kMostMoves; ++moves) {
    const int producer = selection.dataflow().producer(value);
    if (producer == graph::kNone) return false;
    const graph::Node& node = selection.node(producer);
    if (node.op == Op::kDynamicQuantize || node.op == Op::kDynamicQuantizeAffine) return false;
    if (node.op != Op::kReshape && node.op != Op::kTranspose && node.op != Op::kPad) return true;
    value = node.inputs[0];
  }
  return true;
}

// All but the geometry, the layout and the bias. Empty where no kernel has the types.
std::optional<Convolution> describe_operands(const Selection& selection, const graph::Node& node) {
  const auto input = storage_of(selection.type(node.inputs[Inputs::kInput]));
  const auto output = storage_of(selection.type(node.outputs[0]));
  const auto input_zp = zero_point_of(selection.operand(node.inputs.end()[-2]));
  const auto weight_zp = zero_point_of(selection.operand(node.inputs.back()));
  if (!input || !output || !input_zp || !weight_zp) return std::nullopt;
  Convolution problem{
      .input = *input,
      .output = *output,
      .weights = selection.value(node.inputs[Inputs::kWeight]).data.data(),
      .input_zero_point = *input_zp,
      .weight_zero_point = *weight_zp,
      .sum_bits = *output == Element::kInt64 ? 48 : 32,
      .local_bound = node.attributes.get(attr::kLocalBound),
      .threads = selection.threads(),
      .expects_small_inputs = tends_to_be_small(selection, node.inputs[Inputs::kInput]),
      .other_weight_bytes =
          selection.constant_bytes() -
          static_cast<int64_t>(selection.type(node.inputs[Inputs::kWeight]).bytes()),
      .reads_weights_once = selection.is_read_once(node.inputs[Inputs::kWeight], node.op),
      .shelf = selection.shelf_of(node.inputs[Inputs::kWeight])};
  if (storage_of(selection.type(node.inputs[Inputs::kWeight])) != problem.weight() ||
      std::any_of(node.inputs.begin(), node.inputs.end(),
                  [&](graph::ValueId id) { return selection.type(id).size() == 0; }) ||
      selection.type(node.outputs[0]).size() == 0) {
    return std::nullopt;
  }
  return problem;
}

// A bias that comes at run time is packed with the weights, so then they do too.
void describe_bias(const ops::Operand& bias, Convolution& problem) {
  if (!bias.known()) {
    problem.run_time_bias = {problem.output, bias.size() > 1};
    problem.weights = nullptr;
    return;
  }
  for (int64_t channel = 0; channel < problem.geometry.output_channels(); ++channel) {
    problem.bias.push_back(bias.real(bias.size() == 1 ? 0 : channel));
  }
}

fusion::Group start_step(const Selection& selection, int index, const Convolution& problem) {
  const graph::Node& node = selection.node(index);
  fusion::Group step = selection.on_first_input(index);
  if (problem.weights == nullptr) step.inputs.push_back(node.inputs[Inputs::kWeight]);
  if (problem.run_time_bias) step.inputs.push_back(node.inputs[Inputs::kBias]);
  return step;
}

}  // namespace

std::optional<Step> select_convolution(const Selection& selection, int index) {
  const graph::Node& node = selection.node(index);
  if (!ops::has_trait(node.op, ops::kConvolution)) return std::nullopt;
  const bool transposed = ops::has_trait(node.op, ops::kTransposed);
  const bool depthwise = node.op == Op::kDepthwiseConv2d;
  std::optional<Convolution> problem = describe_operands(selection, node);
  const std::vector<ops::Operand> inputs = ops::constant_operands(selection.graph(), node);
  if (!problem) return std::nullopt;

  const ops::Site site(selection.graph(), node, inputs);
  ConvGeometry geometry = kernel_geometry(ops::convolution_geometry(site));
  if (transposed) {
    for (kernels::ConvAxis& axis : geometry.axes) std::swap(axis.input, axis.output);
  }
  problem->geometry = geometry;
  problem->layout =
      depthwise ? WeightLayout::outputs_last(geometry) : WeightLayout::outputs_first(geometry);
  describe_bias(inputs[Inputs::kBias], *problem);
  fusion::Group step = start_step(selection, index, *problem);
  const fusion::Product product = fusion::match_product(selection, index);
  const bool is_finished = take_finish(selection, product, *problem, step);
  if (transposed) return step_of(step, make_transposed_convolution(*problem));
  if (product.crop) take_crop(selection, *product.crop, problem->geometry, step);
  if (product.residual && is_finished) take_residual(selection, *product.residual, *problem, step);
  return step_of(step, make_convolution(std::move(*problem)));
}

std::optional<Step> select_row_products(const Selection& selection, int index) {
  constexpr int64_t kMostRows = 3;  // With more, packing the right operand pays.
  const graph::Node& node = selection.node(index);
  if (node.op != Op::kMatmul && node.op != Op::kMatmulT) return std::nullopt;
  const std::optional<Convolution> operands = describe_operands(selection, node);
  if (!operands || (operands->input != Element::kInt8 && operands->input != Element::kFloat32))
    return std::nullopt;
  const std::optional<ConvGeometry> geometry = product_geometry(selection.graph(), node);
  if (!geometry) return std::nullopt;
  const bool saves_packing = operands->weights == nullptr && geometry->height().input <= kMostRows;
  // Integers would lose more than they save, since their RESCALE would become a step of its own.
  const bool may_save_calls = operands->is_float() && geometry->batch > 1;
  if (!saves_packing && !may_save_calls) return std::nullopt;

  fusion::StridedMatrices right =
      fusion::match_strided_matrices(selection, node.inputs[Inputs::kWeight]);
  if (node.op == Op::kMatmulT) std::swap(right.row_stride, right.column_stride);
  kernels::RowProducts products{.element = operands->input,
                                .rows = geometry->height().input,
                                .depth = geometry->inputs,
                                .columns = geometry->outputs,
                                .starts = std::move(right.starts),
                                .depth_stride = right.row_stride,
                                .column_stride = right.column_stride,
                                .left_zero_point = operands->input_zero_point,
                                .right_zero_point = operands->weight_zero_point};
  if (!saves_packing && !products.is_tiny()) return std::nullopt;

  fusion::Group step = selection.on_first_input(index);
  step.inputs.push_back(right.source);
  step.nodes.insert(step.nodes.end(), right.nodes.begin(), right.nodes.end());
  return step_of(step, kernels::make_row_products(std::move(products), selection.threads()));
}

std::optional<Step> select_matmul(const Selection& selection, int index) {
  const graph::Node& node = selection.node(index);
  if (node.op != Op::kMatmul && node.op != Op::kMatmulT) return std::nullopt;
  std::optional<Convolution> problem = describe_operands(selection, node);
  if (!problem) return std::nullopt;

  const std::optional<ConvGeometry> geometry = product_geometry(selection.graph(), node);
  if (!geometry) return std::nullopt;
  problem->geometry = *geometry;
  problem->layout = node.op == Op::kMatmul ? WeightLayout::outputs_last(problem->geometry)
                                           : WeightLayout::outputs_first(problem->geometry);
  fusion::Group step = start_step(selection, index, *problem);
  take_finish(selection, fusion::match_product(selection, index), *problem, step);
  return step_of(step, make_matmul(std::move(*problem)));
}

}  // namespace assay::cpu
