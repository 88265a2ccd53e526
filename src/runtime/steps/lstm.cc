#include "kernels/lstm/lstm.h"

#include <algorithm>

#include "ops/families/lstm.h"
#include "runtime/steps/elements.h"
#include "runtime/steps/selectors.h"

namespace assay::runtime {
namespace {

using graph::kNone;
using In = ops::LstmInput;
using ops::LstmSpec;

kernels::Lstm describe(const Selection& selection, const graph::Node& node) {
  const LstmSpec spec = LstmSpec::of(node.attributes);
  const auto operand = [&](size_t input) { return selection.operand(node.inputs[input]); };
  const ops::Operand sequence = operand(In::kSequence), bias = operand(In::kBias);
  kernels::Lstm lstm{.element = *element_of(sequence.type()),
                     .steps = sequence.dim(spec.time_axis),
                     .batch = sequence.dim(1 - spec.time_axis),
                     .inputs = sequence.dim(2),
                     .time_major = spec.time_axis == 0,
                     .input_zero_point = static_cast<int32_t>(spec.input_zp),
                     .input_weights = operand(In::kInputWeights).as<const int8_t>().data(),
                     .recurrent_weights = operand(In::kRecurrentWeights).as<const int8_t>().data(),
                     .gates = {.cells = operand(In::kCell).dim(1),
                               .kept = spec.scales[LstmSpec::kForgetToCell],
                               .added = spec.scales[LstmSpec::kInputToCell],
                               .shown = spec.scales[LstmSpec::kToHidden],
                               .rounding = spec.rounding,
                               .cell_rounding = spec.cell_rounding,
                               .saturates_parts = spec.saturates_parts,
                               .cell_clip = static_cast<int32_t>(spec.cell_clip),
                               .hidden_zero_point = static_cast<int32_t>(spec.hidden_zp),
                               .logistic = operand(In::kLogistic).as<const int16_t>().data(),
                               .gate_tanh = operand(In::kGateTanh).as<const int16_t>().data(),
                               .cell_tanh = operand(In::kCellTanh).as<const int16_t>().data()},
                     .threads = selection.threads(),
                     .other_weight_bytes = selection.constant_bytes() -
                                           operand(In::kInputWeights).size() -
                                           operand(In::kRecurrentWeights).size()};
  for (int64_t unit = 0; unit < bias.size(); ++unit) lstm.bias.push_back(bias.real(unit));
  std::copy_n(&spec.scales[LstmSpec::kFromInput], ops::kGates, lstm.gates.from_input.begin());
  std::copy_n(&spec.scales[LstmSpec::kFromHidden], ops::kGates, lstm.gates.from_hidden.begin());
  return lstm;
}

// The step that leaves the two states in their variables, if the node stands directly between the
// reading and the writing of those.
std::optional<Step> step_in_place(const Selection& selection, int index) {
  const graph::Node& node = selection.node(index);
  Step step{{index}, {node.inputs[In::kSequence]}, {node.outputs[0]}};
  for (const size_t state : {In::kHidden, In::kCell}) {
    const int read = selection.fusable_producer(node.inputs[state], "VARIABLE_READ");
    const int write = selection.fusable_reader(node.outputs[state], "VARIABLE_WRITE");
    if (read == kNone || write == kNone || index - read > 2 || write - index > 2)
      return std::nullopt;
    const int64_t variable = selection.node(read).attributes.integer("variable");
    if (variable != selection.node(write).attributes.integer("variable") ||
        !selection.graph().variables[variable].initial ||
        std::ranges::count(step.variables, variable) > 0) {
      return std::nullopt;
    }
    step.nodes.insert(step.nodes.end(), {read, write});
    step.variables.push_back(static_cast<int>(variable));
  }
  return step;
}

}  // namespace

std::optional<Step> select_lstm(const Selection& selection, int index) {
  const graph::Node& node = selection.node(index);
  const auto is_constant = [&](graph::ValueId id) { return selection.value(id).is_constant(); };
  if (node.op != "QUANTIZED_LSTM" ||
      !std::all_of(node.inputs.begin() + In::kInputWeights, node.inputs.end(), is_constant)) {
    return std::nullopt;
  }
  Step step = step_in_place(selection, index)
                  .value_or(Step{{index},
                                 {node.inputs.begin(), node.inputs.begin() + In::kInputWeights},
                                 node.outputs});
  step.kernel = kernels::make_lstm(describe(selection, node));
  if (!step.kernel) return std::nullopt;
  return step;
}

}  // namespace assay::runtime
