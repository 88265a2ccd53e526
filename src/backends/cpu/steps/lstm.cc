#include "kernels/lstm/lstm.h"

#include <algorithm>

#include "backends/cpu/steps/elements.h"
#include "backends/cpu/steps/selectors.h"
#include "fusion/lstm.h"
#include "ops/families/lstm.h"

namespace assay::cpu {
namespace {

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
  lstm.input_shelf = selection.shelf_of(node.inputs[In::kInputWeights]);
  lstm.recurrent_shelf = selection.shelf_of(node.inputs[In::kRecurrentWeights]);
  for (int64_t unit = 0; unit < bias.size(); ++unit) lstm.bias.push_back(bias.real(unit));
  std::copy_n(&spec.scales[LstmSpec::kFromInput], ops::kGates, lstm.gates.from_input.begin());
  std::copy_n(&spec.scales[LstmSpec::kFromHidden], ops::kGates, lstm.gates.from_hidden.begin());
  return lstm;
}

}  // namespace

std::optional<Step> select_lstm(const Selection& selection, int index) {
  const graph::Node& node = selection.node(index);
  const auto is_constant = [&](graph::ValueId id) { return selection.value(id).is_constant(); };
  if (node.op != Op::kQuantizedLstm ||
      !std::all_of(node.inputs.begin() + In::kInputWeights, node.inputs.end(), is_constant)) {
    return std::nullopt;
  }
  Step step{selection.alone(index)};
  step.inputs.resize(In::kInputWeights);
  if (const std::optional<fusion::StatefulLstm> stateful =
          fusion::match_stateful_lstm(selection, index)) {
    step = {stateful->group};
    step.variables = stateful->variables;
  }
  step.kernel = kernels::make_lstm(describe(selection, node));
  if (!step.kernel) return std::nullopt;
  return step;
}

}  // namespace assay::cpu
