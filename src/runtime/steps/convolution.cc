// Steps for convolutions and matrix products.
#include "kernels/conv/convolution.h"

#include <algorithm>
#include <utility>

#include "kernels/conv/matmul.h"
#include "kernels/conv/transposed.h"
#include "ops/families/convolution.h"
#include "ops/validate.h"
#include "runtime/steps/convolution_cache.h"
#include "runtime/steps/convolution_tail.h"
#include "runtime/steps/elements.h"
#include "runtime/steps/geometry.h"
#include "runtime/steps/selectors.h"

namespace assay::runtime {
namespace {

using kernels::ConvGeometry;
using kernels::Convolution;
using kernels::Element;
using kernels::WeightLayout;

// All these operators take the input and the weights first, and the two zero points last.
constexpr size_t kInput = 0;
constexpr size_t kWeights = 1;
constexpr size_t kBias = 2;

// As element_of, but also for int4 and int48, which are stored in wider types.
std::optional<Element> storage_of(const graph::TensorType& type) {
  if (type.block_scaled) return std::nullopt;
  if (type.dtype == DType::kInt4) return Element::kInt8;
  return type.dtype == DType::kInt48 ? Element::kInt64 : element_of(type);
}

// Empty unless it is a constant that the operator allows.
std::optional<int32_t> zero_point_of(const ops::Operand& operand) {
  if (!operand.known()) return std::nullopt;
  const double value = operand.real(0);
  if (value != 0 && operand.dtype() != DType::kInt8) return std::nullopt;
  return static_cast<int32_t>(value);
}

// All but the geometry, the layout and the bias. Empty where no kernel has the types.
std::optional<Convolution> describe_operands(const Selection& selection, const graph::Node& node) {
  const auto input = storage_of(selection.type(node.inputs[kInput]));
  const auto output = storage_of(selection.type(node.outputs[0]));
  const auto input_zp = zero_point_of(selection.operand(node.inputs.end()[-2]));
  const auto weight_zp = zero_point_of(selection.operand(node.inputs.back()));
  if (!input || !output || !input_zp || !weight_zp) return std::nullopt;
  Convolution problem{
      .input = *input,
      .output = *output,
      .weights = selection.value(node.inputs[kWeights]).data.data(),
      .input_zero_point = *input_zp,
      .weight_zero_point = *weight_zp,
      .sum_bits = *output == Element::kInt64 ? 48 : 32,
      .local_bound = node.attributes.flag("local_bound"),
      .threads = selection.threads(),
      .other_weight_bytes = selection.constant_bytes() -
                            static_cast<int64_t>(selection.type(node.inputs[kWeights]).bytes())};
  if (storage_of(selection.type(node.inputs[kWeights])) != problem.weight() ||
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

Step start_step(const Selection& selection, int index, Convolution& problem) {
  const graph::Node& node = selection.node(index);
  Step step{{index}, {node.inputs[kInput]}, node.outputs};
  if (problem.weights == nullptr) step.inputs.push_back(node.inputs[kWeights]);
  if (problem.run_time_bias) step.inputs.push_back(node.inputs[kBias]);
  absorb_tail(selection, problem, step);
  return step;
}

std::optional<Step> finish_step(const Selection& selection, Step step, Convolution problem,
                                ConvolutionCache::Make make) {
  const std::string& op = selection.node(step.nodes[0]).op;
  step.kernel = selection.convolutions().get(op, std::move(problem), make);
  if (!step.kernel) return std::nullopt;
  return step;
}

ConvGeometry transposed_geometry(const ops::Site& site) {
  const ops::Operand& input = site.input(kInput);
  const ops::Operand& weights = site.input(kWeights);
  ConvGeometry geometry{.batch = input.dim(0), .inputs = input.dim(3), .outputs = weights.dim(0)};
  for (int i = 1; i < 3; ++i) {
    geometry.axes[i] = {.input = input.dim(i),
                        .output = site.output_type().shape[i],
                        .kernel = weights.dim(i),
                        .stride = site.attributes().integers("stride")[i - 1],
                        .padding = -site.attributes().integers("out_pad")[2 * i - 2]};
  }
  return geometry;
}

// Converters crop the input of a strided convolution to make its size divide. A kernel can read
// the uncropped tensor instead, unless it would then find values where padding belongs.
void absorb_slice(const Selection& selection, ConvGeometry& geometry, Step& step) {
  const int index = selection.fusable_producer(step.inputs[kInput], "SLICE");
  if (index == graph::kNone) return;
  const graph::Node& slice = selection.node(index);
  const Shape& whole = selection.type(slice.inputs[0]).shape;
  const ops::Operand start = selection.operand(slice.inputs[1]);
  if (!start.known() || whole.front() != geometry.batch ||
      whole.back() != geometry.input_channels())
    return;
  ConvGeometry uncropped = geometry;
  for (size_t dimension = 1; dimension + 1 < whole.size(); ++dimension) {
    kernels::ConvAxis& axis = uncropped.axes[dimension + 4 - whole.size()];
    const int64_t before = start.integer(dimension);
    const int64_t after = whole[dimension] - before - axis.input;
    if ((before > 0 && axis.padding > 0) || (after > 0 && axis.padding_after() > 0)) return;
    axis.input = whole[dimension];
    axis.padding -= before;
  }
  geometry = uncropped;
  step.nodes.push_back(index);
  step.inputs[kInput] = slice.inputs[0];
}

}  // namespace

std::optional<Step> select_convolution(const Selection& selection, int index) {
  const graph::Node& node = selection.node(index);
  const bool transposed = node.op == "TRANSPOSE_CONV2D";
  const bool depthwise = node.op == "DEPTHWISE_CONV2D";
  if (!transposed && !depthwise && node.op != "CONV2D" && node.op != "CONV3D" &&
      node.op != "GROUPED_CONV") {
    return std::nullopt;
  }
  std::optional<Convolution> problem = describe_operands(selection, node);
  const std::vector<ops::Operand> inputs = ops::constant_operands(selection.graph(), node);
  if (!problem) return std::nullopt;

  const ops::Site site(selection.graph(), node, inputs);
  const ConvGeometry geometry =
      transposed ? transposed_geometry(site) : kernel_geometry(ops::convolution_geometry(site));
  problem->geometry = geometry;
  problem->layout =
      depthwise ? WeightLayout::outputs_last(geometry) : WeightLayout::outputs_first(geometry);
  describe_bias(inputs[kBias], *problem);
  Step step = start_step(selection, index, *problem);
  if (!transposed) {
    absorb_slice(selection, problem->geometry, step);
    absorb_residual(selection, *problem, step);
  }
  return finish_step(selection, std::move(step), std::move(*problem), [&](Convolution complete) {
    return transposed ? make_transposed_convolution(complete)
                      : make_convolution(std::move(complete));
  });
}

std::optional<Step> select_matmul(const Selection& selection, int index) {
  const graph::Node& node = selection.node(index);
  if (node.op != "MATMUL" && node.op != "MATMUL_T") return std::nullopt;
  std::optional<Convolution> problem = describe_operands(selection, node);
  if (!problem) return std::nullopt;

  const std::optional<ConvGeometry> geometry = product_geometry(selection.graph(), node);
  if (!geometry) return std::nullopt;
  problem->geometry = *geometry;
  problem->layout = node.op == "MATMUL" ? WeightLayout::outputs_last(problem->geometry)
                                        : WeightLayout::outputs_first(problem->geometry);
  Step step = start_step(selection, index, *problem);
  return finish_step(selection, std::move(step), std::move(*problem),
                     [](Convolution complete) { return make_matmul(std::move(complete)); });
}

}  // namespace assay::runtime
