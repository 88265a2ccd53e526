// UNIDIRECTIONAL_SEQUENCE_LSTM, around the arithmetic of its type.
#include "formats/tflite/families/lstm.h"

#include <algorithm>

#include "formats/tflite/builtins.h"
#include "formats/tflite/products.h"
#include "formats/tflite/scope.h"

namespace assay::formats::tflite {
namespace {

void choose_lstm_oracle(LayerLowering& layer) {
  choose_product_oracle(layer, layer.input(), layer.input(kInputWeights + int{kOutputGate}));
  if (!is_plain_lstm(layer))
    layer.refused_by(Oracle::kTflm, "peepholes, projection, layer normalization or coupled gates");
  const Encoding cell(layer.scope().tensor(layer.input_index(kCellState)));
  if (cell.is_quantized() && cell.scale() < 0x1.6p-16F)
    layer.refused_by(Oracle::kLitert, "a cell scale below 2^-15");
  if (layer.activation() != Activation::kTanh && layer.stated().multipliers.empty()) {
    layer.refused_by(Oracle::kTflm, "an activation other than TANH");
  }
}

void lower_lstm(LayerLowering& layer) {
  const Input input = layer.input();
  expect_rank(input, 3);
  choose_lstm_oracle(layer);
  const int64_t batch = input.value.dim(1 - time_axis_of(layer));
  const Expr recurrent = layer.input(kRecurrentWeights + int{kOutputGate}).value;
  Scope& scope = layer.scope();
  const LstmState state{
      scope.read_state(layer.input_index(kHiddenState), {batch, recurrent.dim(-1)}),
      scope.read_state(layer.input_index(kCellState), {batch, recurrent.dim(0)})};
  const LstmResult result =
      is_float(input.dtype()) ? float_lstm(layer, state) : integer_lstm(layer, state);
  if (!layer.has(Quirk::kForgetsState)) {
    scope.write_state(layer.input_index(kHiddenState), result.state.hidden);
    scope.write_state(layer.input_index(kCellState), result.state.cell);
  }
  layer.set_output(result.output);
}

}  // namespace

std::vector<Gate> gates_of(const LayerLowering& layer) {
  std::vector<Gate> gates = {kInputGate, kForgetGate, kCellGate, kOutputGate};
  if (!layer.has_input(kInputWeights)) gates.erase(gates.begin());
  return gates;
}

std::optional<Input> peephole_of(const LayerLowering& layer, Gate gate) {
  constexpr int kFirst = 9;
  if (gate == kCellGate) return std::nullopt;
  return layer.optional_input(kFirst + std::min<int>(gate, 2));
}

bool is_plain_lstm(const LayerLowering& layer) {
  const auto is_plain = [&](Gate gate) {
    return !peephole_of(layer, gate) && !layer.has_input(kNormWeights + int{gate});
  };
  return layer.has_input(kInputWeights) && !layer.has_input(kProjectionWeights) &&
         std::ranges::all_of(gates_of(layer), is_plain);
}

std::vector<Builtin> lstm_builtins() {
  return {{"UNIDIRECTIONAL_SEQUENCE_LSTM", lower_lstm, "", "int16"}};
}

}  // namespace assay::formats::tflite
