// Steps for the gradients of a convolution.
#include "ops/families/gradient.h"

#include <utility>

#include "backends/cpu/steps/elements.h"
#include "backends/cpu/steps/geometry.h"
#include "backends/cpu/steps/selectors.h"
#include "kernels/conv/transposed.h"
#include "kernels/conv/weight_gradient.h"
#include "ops/validate.h"

namespace assay::cpu {
namespace {

// Inputs and outputs trade places, in the geometry and in the weights' layout alike.
kernels::Convolution transposed(const kernels::ConvGeometry& forward) {
  kernels::Convolution problem{.geometry = forward,
                               .layout = kernels::WeightLayout::outputs_first(forward)};
  for (kernels::ConvAxis& axis : problem.geometry.axes) std::swap(axis.input, axis.output);
  std::swap(problem.geometry.inputs, problem.geometry.outputs);
  std::swap(problem.layout.input, problem.layout.output);
  return problem;
}

}  // namespace

std::optional<Step> select_gradient(const Selection& selection, int index) {
  const graph::Node& node = selection.node(index);
  if (node.op != Op::kConvInputGradient && node.op != Op::kConvWeightGradient) return std::nullopt;
  const std::vector<ops::Operand> inputs = ops::constant_operands(selection.graph(), node);
  const kernels::ConvGeometry forward =
      kernel_geometry(ops::forward_geometry({selection.graph(), node, inputs}));
  const auto input = element_of(selection.type(node.inputs[0]));
  const auto output = element_of(selection.type(node.outputs[0]));
  if (!input || !output) return std::nullopt;

  Step step{selection.alone(index)};
  if (node.op == Op::kConvWeightGradient) {
    std::swap(step.inputs[0], step.inputs[1]);  // The kernel takes the forward input first.
    step.kernel = kernels::make_weight_gradient(forward, *input, *output, selection.threads());
  } else {
    kernels::Convolution problem = transposed(forward);
    problem.input = *input;
    problem.output = *output;
    problem.weights = inputs[1].data();
    problem.shelf = selection.shelf_of(node.inputs[1]);
    problem.threads = selection.threads();
    if (problem.weights != nullptr) step.inputs.pop_back();
    step.kernel = kernels::make_transposed_convolution(problem);
  }
  if (!step.kernel) return std::nullopt;
  return step;
}

}  // namespace assay::cpu
