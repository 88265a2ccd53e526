
#include "compat/cmsis_nn/operands.h"

namespace assay::cmsis_nn {
namespace {

struct Svdf {
  Bits state_bits;
  int32_t batch;
  int32_t inputs;
  int32_t filters;
  int32_t memory;
  cmsis_nn_svdf_params params;
  cmsis_nn_per_tensor_quant_params to_state;
  cmsis_nn_per_tensor_quant_params to_output;
};

enum SvdfSlot { kFeatureWeights, kTimeWeights, kSvdfBias };

graph::Graph lower_svdf(const Svdf& layer, Constants constants) {
  const cmsis_nn_svdf_params& params = layer.params;
  const int64_t units = layer.filters / params.rank;
  count_of("the input", {layer.batch, layer.inputs});
  count_of("the state", {layer.batch, layer.filters, layer.memory});
  const auto [lowest, highest] = range_of(params.input_activation, layer.state_bits);
  ModelBuilder model;
  const OperatorEntry op{
      .name = "SVDF",
      .inputs = {model.input(DType::kInt8, {layer.batch, layer.inputs}, params.input_offset),
                 add_constant(model, constants[kFeatureWeights], 8, {layer.filters, layer.inputs}),
                 add_constant(model, constants[kTimeWeights], layer.state_bits,
                              {layer.filters, layer.memory}),
                 add_constant(model, constants[kSvdfBias], 32, {units}),
                 model.state(type_of(layer.state_bits),
                             {layer.batch, int64_t{layer.filters} * layer.memory})},
      .options = {{"rank", int64_t{params.rank}}},
      .stated = {.multipliers = {multiplier_of(layer.to_state.multiplier, layer.to_state.shift),
                                 multiplier_of(layer.to_output.multiplier, layer.to_output.shift)},
                 .state_range = {{static_cast<double>(lowest), static_cast<double>(highest)}}}};
  return finish_with(model, op, {8, params.output_offset, params.output_activation},
                     {layer.batch, units});
}

template <class State>
void svdf(const cmsis_nn_svdf_params* params, const cmsis_nn_per_tensor_quant_params* to_state,
          const cmsis_nn_per_tensor_quant_params* to_output, const cmsis_nn_dims* input_dims,
          const int8_t* input, State* state, const cmsis_nn_dims* feature_dims,
          const int8_t* feature_weights, const cmsis_nn_dims* time_dims, const State* time_weights,
          const int32_t* bias, int8_t* output) {
  const Svdf layer{kBitsOf<State>,
                   given(input_dims, "input_dims")->n,
                   input_dims->h,
                   given(feature_dims, "feature_dims")->n,
                   given(time_dims, "time_dims")->h,
                   *given(params, "params"),
                   *given(to_state, "to_state"),
                   *given(to_output, "to_output")};
  require(params->rank > 0 && layer.filters % params->rank == 0,
          "rank must divide the {} filters, but is {}", layer.filters, params->rank);
  const Constant constants[] = {
      array(feature_weights, count_of("the weights", {layer.filters, layer.inputs}), 8,
            "feature_weights"),
      array(time_weights, count_of("the weights", {layer.filters, layer.memory}), layer.state_bits,
            "time_weights"),
      optional_array(bias, layer.filters / params->rank, 32)};
  run<lower_svdf>(layer, constants, {{input}, output, {state}});
}

}  // namespace
}  // namespace assay::cmsis_nn

using namespace assay::cmsis_nn;

arm_cmsis_nn_status arm_svdf_s8(
    const cmsis_nn_context* /*kernel_sums*/, const cmsis_nn_context* /*scratch*/,
    const cmsis_nn_context* /*more_scratch*/, const cmsis_nn_svdf_params* params,
    const cmsis_nn_per_tensor_quant_params* to_state,
    const cmsis_nn_per_tensor_quant_params* to_output, const cmsis_nn_dims* input_dims,
    const int8_t* input, const cmsis_nn_dims* /*state_dims*/, int8_t* state,
    const cmsis_nn_dims* feature_dims, const int8_t* feature_weights,
    const cmsis_nn_dims* time_dims, const int8_t* time_weights, const cmsis_nn_dims* /*bias_dims*/,
    const int32_t* bias, const cmsis_nn_dims* /*output_dims*/, int8_t* output) {
  return guarded(__func__, [&] {
    svdf(params, to_state, to_output, input_dims, input, state, feature_dims, feature_weights,
         time_dims, time_weights, bias, output);
  });
}

arm_cmsis_nn_status arm_svdf_state_s16_s8(
    const cmsis_nn_context* /*scratch*/, const cmsis_nn_context* /*more_scratch*/,
    const cmsis_nn_svdf_params* params, const cmsis_nn_per_tensor_quant_params* to_state,
    const cmsis_nn_per_tensor_quant_params* to_output, const cmsis_nn_dims* input_dims,
    const int8_t* input, const cmsis_nn_dims* /*state_dims*/, int16_t* state,
    const cmsis_nn_dims* feature_dims, const int8_t* feature_weights,
    const cmsis_nn_dims* time_dims, const int16_t* time_weights, const cmsis_nn_dims* /*bias_dims*/,
    const int32_t* bias, const cmsis_nn_dims* /*output_dims*/, int8_t* output) {
  return guarded(__func__, [&] {
    svdf(params, to_state, to_output, input_dims, input, state, feature_dims, feature_weights,
         time_dims, time_weights, bias, output);
  });
}
