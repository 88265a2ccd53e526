#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "compat/cmsis_nn/operands.h"
#include "formats/tflite/families/lstm.h"

namespace assay::cmsis_nn {
namespace {

namespace tflite = formats::tflite;
constexpr int kGates = 4;

// Gates are in the order of the .tflite operator.
struct Lstm {
  Bits bits;
  int32_t time_major;
  int32_t batch;
  int32_t steps;
  int32_t inputs;
  int32_t cells;
  int32_t cell_clip;
  int32_t cell_power;
  int32_t output_offset;
  /// As StatedParameters lists them.
  std::array<cmsis_nn_scaling, 2 * kGates + 3> scalings;
};

// The constants are these for the input gate, then for the forget, cell and output gates.
enum GateSlot { kFromInput, kInputBias, kFromHidden, kHiddenBias, kSlots };

// The operator takes the hidden state's zero point, and CMSIS-NN the sums that follow from it.
void expect_plain_hidden_bias(const Lstm& layer, Constant weights, Constant bias) {
  std::vector<int32_t> sums(layer.cells);
  arm_vector_sum_s8(sums.data(), layer.cells, layer.cells,
                    reinterpret_cast<const int8_t*>(weights.data()), -layer.output_offset, 0,
                    nullptr);
  const bool agrees = layer.bits == 8 ? std::ranges::equal(bias, std::as_bytes(std::span(sums)))
                                      : std::ranges::count(bias, std::byte{0}) == std::ssize(bias);
  if (!agrees) {
    fail<UnsupportedError>(
        "a hidden_effective_bias must be the kernel sums for the negated output_offset");
  }
}

graph::Graph lower_lstm(const Lstm& layer, Constants constants) {
  require(layer.cell_power >= -15 && layer.cell_power <= -1,
          "cell_scale_power must be -15 to -1, but is {}", layer.cell_power);
  require(layer.output_offset >= INT8_MIN && layer.output_offset <= INT8_MAX,
          "output_offset must be -128 to 127, but is {}", layer.output_offset);
  if (layer.bits == 16 && layer.output_offset != 0)
    fail<UnsupportedError>("int16 must have an output_offset of 0");
  count_of("the input", {layer.batch, layer.steps, layer.inputs});
  count_of("the output", {layer.batch, layer.steps, layer.cells});
  Shape shape = {layer.batch, layer.steps, layer.inputs};
  if (layer.time_major != 0) std::swap(shape[0], shape[1]);

  ModelBuilder model;
  OperatorEntry op{"UNIDIRECTIONAL_SEQUENCE_LSTM", std::vector<int>(tflite::kNormWeights, kAbsent)};
  op.inputs[0] = add_input(model, layer.bits, shape);  // Its offset is a part of the biases.
  for (int gate = 0; gate < kGates; ++gate) {
    const Constants own = constants.subspan(size_t{kSlots} * gate, kSlots);
    expect_plain_hidden_bias(layer, own[kFromHidden], own[kHiddenBias]);
    op.inputs[tflite::kInputWeights + gate] =
        add_constant(model, own[kFromInput], 8, {layer.cells, layer.inputs});
    op.inputs[tflite::kRecurrentWeights + gate] =
        add_constant(model, own[kFromHidden], 8, {layer.cells, layer.cells});
    op.inputs[tflite::kGateBias + gate] =
        add_constant(model, own[kInputBias], 4 * layer.bits, {layer.cells});
  }
  const float cell_scale = std::ldexp(1.0F, layer.cell_power);
  op.inputs[tflite::kHiddenState] =
      model.state(type_of(layer.bits), {layer.batch, layer.cells}, layer.output_offset);
  op.inputs[tflite::kCellState] =
      model.state(DType::kInt16, {layer.batch, layer.cells}, 0, cell_scale);
  op.options = {{"time_major", int64_t{layer.time_major}},
                {"cell_clip", layer.cell_clip * double{cell_scale}}};
  for (const auto [multiplier, shift] : layer.scalings)
    op.stated.multipliers.push_back(multiplier_of(multiplier, shift));
  op.stated.saturates_parts = false;
  return graph_of(model, model.apply(op, type_of(layer.bits), {shape[0], shape[1], layer.cells},
                                     layer.output_offset));
}

template <class T>
void lstm(const T* input, T* output, const cmsis_nn_lstm_params& params,
          const cmsis_nn_lstm_context& state) {
  Lstm layer{kBitsOf<T>,           params.time_major,
             params.batch_size,    params.time_steps,
             params.input_size,    params.hidden_size,
             params.cell_clip,     params.cell_scale_power,
             params.output_offset, {}};
  const int64_t input_weights = count_of("the weights", {layer.cells, layer.inputs});
  const int64_t hidden_weights = count_of("the weights", {layer.cells, layer.cells});
  std::array<Constant, size_t{kGates} * kSlots> constants;
  size_t index = 0;
  for (const cmsis_nn_lstm_gate* gate :
       {&params.input_gate, &params.forget_gate, &params.cell_gate, &params.output_gate}) {
    if (gate->activation_type != (gate == &params.cell_gate ? ARM_TANH : ARM_SIGMOID)) {
      fail<UnsupportedError>("the cell gate must have ARM_TANH, and the others ARM_SIGMOID");
    }
    Constant* own = &constants[kSlots * index];
    own[kFromInput] = array(gate->input_weights, input_weights, 8, "input_weights");
    own[kInputBias] =
        array(gate->input_effective_bias, layer.cells, 4 * layer.bits, "input_effective_bias");
    own[kFromHidden] = array(gate->hidden_weights, hidden_weights, 8, "hidden_weights");
    own[kHiddenBias] =
        array(gate->hidden_effective_bias, layer.cells, 4 * layer.bits, "hidden_effective_bias");
    layer.scalings[index] = {gate->input_multiplier, gate->input_shift};
    layer.scalings[kGates + index++] = {gate->hidden_multiplier, gate->hidden_shift};
  }
  layer.scalings[ops::LstmSpec::kForgetToCell] = {params.forget_to_cell_multiplier,
                                                  params.forget_to_cell_shift};
  layer.scalings[ops::LstmSpec::kInputToCell] = {params.input_to_cell_multiplier,
                                                 params.input_to_cell_shift};
  layer.scalings[ops::LstmSpec::kToHidden] = {params.output_multiplier, params.output_shift};

  if (layer.batch == 0) return;
  void* cell_state = given(state.cell_state, "cell_state");
  const auto run_from = [&](void* hidden, void* cell) {
    if (layer.steps != 0) run<lower_lstm>(layer, constants, {{input}, output, {hidden, cell}});
  };
  if (state.hidden_state != nullptr) return run_from(state.hidden_state, cell_state);
  std::vector<T> hidden(count_of("the state", {layer.batch, layer.cells}),
                        static_cast<T>(layer.output_offset));
  std::vector<int16_t> cell(hidden.size());
  run_from(hidden.data(), cell.data());
  std::memcpy(cell_state, cell.data(), cell.size() * sizeof(int16_t));
}

}  // namespace
}  // namespace assay::cmsis_nn

using namespace assay::cmsis_nn;

arm_cmsis_nn_status arm_lstm_unidirectional_s8(const int8_t* input, int8_t* output,
                                               const cmsis_nn_lstm_params* params,
                                               cmsis_nn_lstm_context* state) {
  return guarded(__func__,
                 [&] { lstm(input, output, *given(params, "params"), *given(state, "state")); });
}

arm_cmsis_nn_status arm_lstm_unidirectional_s16(const int16_t* input, int16_t* output,
                                                const cmsis_nn_lstm_params* params,
                                                cmsis_nn_lstm_context* state) {
  return guarded(__func__,
                 [&] { lstm(input, output, *given(params, "params"), *given(state, "state")); });
}
