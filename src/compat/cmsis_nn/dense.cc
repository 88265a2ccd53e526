// Fully connected layers, their kernel sums, and matrix products.
#include <numeric>

#include "compat/cmsis_nn/operands.h"

namespace assay::cmsis_nn {
namespace {

struct Dense {
  Bits weight_bits;
  int32_t rows;
  int32_t depth;
  int32_t channels;
  int32_t input_offset;
  int32_t filter_offset;
  Finish finish;
};

graph::Graph lower_dense(const Dense& layer, Constants constants) {
  count_of("the input", {layer.rows, layer.depth});
  count_of("the output", {layer.rows, layer.channels});
  ModelBuilder model;
  const OperatorEntry op{
      .name = "FULLY_CONNECTED",
      .inputs = {add_input(model, layer.finish.bits, {layer.rows, layer.depth}, layer.input_offset),
                 add_constant(model, constants[kFilter], layer.weight_bits,
                              {layer.channels, layer.depth}, layer.filter_offset),
                 add_constant(model, constants[kBias], 4 * layer.finish.bits, {layer.channels})},
      .stated = {multipliers_of(constants[kMultipliers], constants[kShifts])}};
  return finish_with(model, op, layer.finish, {layer.rows, layer.channels});
}

struct Scaling {
  const int32_t* multipliers;
  const int32_t* shifts;
  bool is_per_channel;
};

Scaling scaling_of(const cmsis_nn_per_tensor_quant_params* scaling) {
  return {&given(scaling, "scaling")->multiplier, &scaling->shift, false};
}
Scaling scaling_of(const cmsis_nn_per_channel_quant_params* scaling) {
  return {given(scaling, "scaling")->multiplier, scaling->shift, true};
}
Scaling scaling_of(const cmsis_nn_quant_params* scaling) {
  return {given(scaling, "scaling")->multiplier, scaling->shift, scaling->is_per_channel != 0};
}

template <class T>
void fully_connected(Bits weight_bits, const cmsis_nn_fc_params* params, const Scaling& scaling,
                     const cmsis_nn_dims* input_dims, const T* input,
                     const cmsis_nn_dims* filter_dims, const int8_t* filter, const void* bias,
                     const cmsis_nn_dims* output_dims, T* output) {
  const Dense layer{weight_bits,
                    given(input_dims, "input_dims")->n,
                    given(filter_dims, "filter_dims")->n,
                    given(output_dims, "output_dims")->c,
                    offset_of<T>(given(params, "params")->input_offset),
                    weight_bits == 4 ? 0 : offset_of<T>(params->filter_offset),
                    finish_of<T>(*params)};
  if (layer.rows == 0) return;
  const int64_t weights = count_of("the filter", {layer.channels, layer.depth});
  const int64_t scales = scaling.is_per_channel ? layer.channels : 1;
  const Constant constants[] = {array(filter, weights, weight_bits, "the filter"),
                                optional_array(bias, layer.channels, 4 * kBitsOf<T>),
                                array(scaling.multipliers, scales, 32, "the multipliers"),
                                array(scaling.shifts, scales, 32, "the shifts")};
  run<lower_dense>(layer, constants, {{input}, output});
}

struct Product {
  cmsis_nn_dims left;
  cmsis_nn_dims right;
  cmsis_nn_dims output;
  int32_t left_offset;
  int32_t right_offset;
  cmsis_nn_per_tensor_quant_params scaling;
  Finish finish;
};

graph::Graph lower_matrix_product(const Product& layer, Constants /*constants*/) {
  ModelBuilder model;
  const Bits bits = layer.finish.bits;
  const OperatorEntry op{
      .name = "BATCH_MATMUL",
      .inputs = {add_input(model, bits, shape_of(layer.left, "the left operand"),
                           layer.left_offset),
                 add_input(model, bits, shape_of(layer.right, "the right operand"),
                           layer.right_offset)},
      .options = {{"adj_y", int64_t{1}}},
      .stated = {{multiplier_of(layer.scaling.multiplier, layer.scaling.shift)}}};
  return finish_with(model, op, layer.finish, shape_of(layer.output, "the output"));
}

template <class T>
void batch_matmul(const cmsis_nn_bmm_params* params,
                  const cmsis_nn_per_tensor_quant_params* scaling, const cmsis_nn_dims* left_dims,
                  const T* left, const cmsis_nn_dims* right_dims, const T* right,
                  const cmsis_nn_dims* output_dims, T* output) {
  const cmsis_nn_fc_params& offsets = given(params, "params")->fc_params;
  const cmsis_nn_dims &a = *given(left_dims, "left_dims"), &b = *given(right_dims, "right_dims");
  const Product layer{{a.n, a.h, a.w, b.c},
                      b,
                      {given(output_dims, "output_dims")->n, output_dims->h, a.w, b.w},
                      offset_of<T>(offsets.input_offset),
                      offset_of<T>(offsets.filter_offset),
                      *given(scaling, "scaling"),
                      finish_of<T>(offsets)};
  if (layer.output.n != 0) run<lower_matrix_product>(layer, {}, {{left, right}, output});
}

// Like the sums of a layer, these wrap.
template <class Sum>
void sum_rows(Sum* sums, int32_t columns, int32_t rows, const int8_t* filter, int32_t input_offset,
              int32_t filter_offset, const Sum* bias) {
  require(columns >= 0 && rows >= 0, "the filter has {} rows of {}", rows, columns);
  for (int64_t row = 0; row < rows; ++row) {
    uint64_t total = bias != nullptr ? bias[row] : 0;
    if (input_offset != 0) {
      const int8_t* weights = given(filter, "the filter") + row * columns;
      const uint64_t sum =
          std::accumulate(weights, weights + columns, int64_t{columns} * filter_offset);
      total += sum * input_offset;
    }
    given(sums, "the output")[row] = static_cast<Sum>(total);
  }
}

}  // namespace
}  // namespace assay::cmsis_nn

using namespace assay::cmsis_nn;

arm_cmsis_nn_status arm_fully_connected_s4(const cmsis_nn_context* /*scratch*/,
                                           const cmsis_nn_fc_params* params,
                                           const cmsis_nn_per_tensor_quant_params* scaling,
                                           const cmsis_nn_dims* input_dims, const int8_t* input,
                                           const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                           const cmsis_nn_dims* /*bias_dims*/, const int32_t* bias,
                                           const cmsis_nn_dims* output_dims, int8_t* output) {
  return guarded(__func__, [&] {
    fully_connected(4, params, scaling_of(scaling), input_dims, input, filter_dims, filter, bias,
                    output_dims, output);
  });
}

arm_cmsis_nn_status arm_fully_connected_s8(const cmsis_nn_context* /*scratch*/,
                                           const cmsis_nn_fc_params* params,
                                           const cmsis_nn_per_tensor_quant_params* scaling,
                                           const cmsis_nn_dims* input_dims, const int8_t* input,
                                           const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                           const cmsis_nn_dims* /*bias_dims*/, const int32_t* bias,
                                           const cmsis_nn_dims* output_dims, int8_t* output) {
  return guarded(__func__, [&] {
    fully_connected(8, params, scaling_of(scaling), input_dims, input, filter_dims, filter, bias,
                    output_dims, output);
  });
}

arm_cmsis_nn_status arm_fully_connected_s16(const cmsis_nn_context* /*scratch*/,
                                            const cmsis_nn_fc_params* params,
                                            const cmsis_nn_per_tensor_quant_params* scaling,
                                            const cmsis_nn_dims* input_dims, const int16_t* input,
                                            const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                            const cmsis_nn_dims* /*bias_dims*/, const int64_t* bias,
                                            const cmsis_nn_dims* output_dims, int16_t* output) {
  return guarded(__func__, [&] {
    fully_connected(8, params, scaling_of(scaling), input_dims, input, filter_dims, filter, bias,
                    output_dims, output);
  });
}

arm_cmsis_nn_status arm_fully_connected_per_channel_s8(
    const cmsis_nn_context* /*scratch*/, const cmsis_nn_fc_params* params,
    const cmsis_nn_per_channel_quant_params* scaling, const cmsis_nn_dims* input_dims,
    const int8_t* input, const cmsis_nn_dims* filter_dims, const int8_t* filter,
    const cmsis_nn_dims* /*bias_dims*/, const int32_t* bias, const cmsis_nn_dims* output_dims,
    int8_t* output) {
  return guarded(__func__, [&] {
    fully_connected(8, params, scaling_of(scaling), input_dims, input, filter_dims, filter, bias,
                    output_dims, output);
  });
}

arm_cmsis_nn_status arm_fully_connected_wrapper_s8(
    const cmsis_nn_context* /*scratch*/, const cmsis_nn_fc_params* params,
    const cmsis_nn_quant_params* scaling, const cmsis_nn_dims* input_dims, const int8_t* input,
    const cmsis_nn_dims* filter_dims, const int8_t* filter, const cmsis_nn_dims* /*bias_dims*/,
    const int32_t* bias, const cmsis_nn_dims* output_dims, int8_t* output) {
  return guarded(__func__, [&] {
    fully_connected(8, params, scaling_of(scaling), input_dims, input, filter_dims, filter, bias,
                    output_dims, output);
  });
}

arm_cmsis_nn_status arm_vector_sum_s8(int32_t* sums, int32_t columns, int32_t rows,
                                      const int8_t* filter, int32_t input_offset,
                                      int32_t filter_offset, const int32_t* bias) {
  return guarded(__func__,
                 [&] { sum_rows(sums, columns, rows, filter, input_offset, filter_offset, bias); });
}

arm_cmsis_nn_status arm_vector_sum_s8_s64(int64_t* sums, int32_t columns, int32_t rows,
                                          const int8_t* filter, int32_t input_offset,
                                          const int64_t* bias) {
  return guarded(__func__, [&] { sum_rows(sums, columns, rows, filter, input_offset, 0, bias); });
}

arm_cmsis_nn_status arm_batch_matmul_s8(const cmsis_nn_context* /*scratch*/,
                                        const cmsis_nn_bmm_params* params,
                                        const cmsis_nn_per_tensor_quant_params* scaling,
                                        const cmsis_nn_dims* left_dims, const int8_t* left,
                                        const cmsis_nn_dims* right_dims, const int8_t* right,
                                        const cmsis_nn_dims* output_dims, int8_t* output) {
  return guarded(__func__, [&] {
    batch_matmul(params, scaling, left_dims, left, right_dims, right, output_dims, output);
  });
}

arm_cmsis_nn_status arm_batch_matmul_s16(const cmsis_nn_context* /*scratch*/,
                                         const cmsis_nn_bmm_params* params,
                                         const cmsis_nn_per_tensor_quant_params* scaling,
                                         const cmsis_nn_dims* left_dims, const int16_t* left,
                                         const cmsis_nn_dims* right_dims, const int16_t* right,
                                         const cmsis_nn_dims* output_dims, int16_t* output) {
  return guarded(__func__, [&] {
    batch_matmul(params, scaling, left_dims, left, right_dims, right, output_dims, output);
  });
}
