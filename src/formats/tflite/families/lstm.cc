// UNIDIRECTIONAL_SEQUENCE_LSTM, unrolled over time into matrix products and element-wise nodes.
#include "formats/tflite/families/lstm.h"

#include <algorithm>

#include "formats/tflite/builtins.h"
#include "formats/tflite/products.h"
#include "formats/tflite/scope.h"

namespace assay::formats::tflite {
namespace {

// Each step is some fifty nodes.
constexpr int64_t kMostSteps = 20'000;

void choose_lstm_oracle(Layer& layer) {
  choose_product_oracle(layer, layer.input(), layer.input(kInputWeights + int{kOutputGate}));
  const bool is_plain = layer.has_input(kInputWeights) && !peephole_of(layer, kOutputGate) &&
                        !layer.has_input(kProjectionWeights) &&
                        !layer.has_input(kNormWeights + int{kOutputGate});
  if (!is_plain)
    layer.refused_by(Oracle::kTflm, "peepholes, projection, layer normalization or coupled gates");
  if (layer.activation() != Activation::kTanh && layer.stated().multipliers.empty()) {
    layer.refused_by(Oracle::kTflm, "an activation other than TANH");
  }
}

void lower_lstm(Layer& layer) {
  const Input input = layer.input();
  expect_rank(input, 3);
  choose_lstm_oracle(layer);
  const int time_axis = layer.option("time_major") != 0 ? 0 : 1;
  const int64_t steps = input.value.dim(time_axis), batch = input.value.dim(1 - time_axis);
  if (steps > kMostSteps)
    fail<LimitError>("it has {} time steps, and the limit is {}", steps, kMostSteps);

  const Expr recurrent = layer.input(kRecurrentWeights + int{kOutputGate}).value;
  Scope& scope = layer.scope();
  LstmState state{scope.read_state(layer.input_index(kHiddenState), {batch, recurrent.dim(-1)}),
                  scope.read_state(layer.input_index(kCellState), {batch, recurrent.dim(0)})};
  const std::unique_ptr<LstmCell> cell =
      is_float(input.dtype()) ? make_float_cell(layer) : make_integer_cell(layer);
  const Expr weighed =
      cell->weigh_inputs(input.with(input.value.reshape({steps * batch, input.value.dim(2)})))
          .reshape({input.value.dim(0), input.value.dim(1), -1});
  std::vector<Expr> outputs;
  for (int64_t step = 0; step < steps; ++step) {
    state = cell->step(weighed.slice(time_axis, step, 1).reshape({batch, -1}), state);
    outputs.push_back(state.hidden.insert_axis(time_axis));
  }
  scope.write_state(layer.input_index(kHiddenState), state.hidden);
  scope.write_state(layer.input_index(kCellState), state.cell);
  layer.set_output(concatenate(outputs, time_axis));
}

}  // namespace

std::vector<Gate> gates_of(const Layer& layer) {
  std::vector<Gate> gates = {kInputGate, kForgetGate, kCellGate, kOutputGate};
  if (!layer.has_input(kInputWeights)) gates.erase(gates.begin());
  return gates;
}

std::optional<Input> peephole_of(const Layer& layer, Gate gate) {
  constexpr int kFirst = 9;
  if (gate == kCellGate) return std::nullopt;
  return layer.optional_input(kFirst + std::min<int>(gate, 2));
}

std::vector<Builtin> lstm_builtins() {
  return {{"UNIDIRECTIONAL_SEQUENCE_LSTM", lower_lstm, "", "int16"}};
}

}  // namespace assay::formats::tflite
