/* Takes the address of each function of CMSIS-NN's integer API, from plain C. */
#include <arm_nnfunctions.h>
#include <stdio.h>

typedef void (*Function)(void);

static const Function kFunctions[] = {
    (Function)arm_avgpool_s16,
    (Function)arm_avgpool_s16_get_buffer_size,
    (Function)arm_avgpool_s16_get_buffer_size_dsp,
    (Function)arm_avgpool_s16_get_buffer_size_mve,
    (Function)arm_avgpool_s8,
    (Function)arm_avgpool_s8_get_buffer_size,
    (Function)arm_avgpool_s8_get_buffer_size_dsp,
    (Function)arm_avgpool_s8_get_buffer_size_mve,
    (Function)arm_batch_matmul_s16,
    (Function)arm_batch_matmul_s8,
    (Function)arm_concatenation_s8_w,
    (Function)arm_concatenation_s8_x,
    (Function)arm_concatenation_s8_y,
    (Function)arm_concatenation_s8_z,
    (Function)arm_convolve_1_x_n_s4,
    (Function)arm_convolve_1_x_n_s4_get_buffer_size,
    (Function)arm_convolve_1_x_n_s8,
    (Function)arm_convolve_1_x_n_s8_get_buffer_size,
    (Function)arm_convolve_1x1_s4,
    (Function)arm_convolve_1x1_s4_fast,
    (Function)arm_convolve_1x1_s4_fast_get_buffer_size,
    (Function)arm_convolve_1x1_s8,
    (Function)arm_convolve_1x1_s8_fast,
    (Function)arm_convolve_1x1_s8_fast_get_buffer_size,
    (Function)arm_convolve_even_s4,
    (Function)arm_convolve_s16,
    (Function)arm_convolve_s16_get_buffer_size,
    (Function)arm_convolve_s4,
    (Function)arm_convolve_s4_get_buffer_size,
    (Function)arm_convolve_s8,
    (Function)arm_convolve_s8_get_buffer_size,
    (Function)arm_convolve_wrapper_s16,
    (Function)arm_convolve_wrapper_s16_get_buffer_size,
    (Function)arm_convolve_wrapper_s16_get_buffer_size_dsp,
    (Function)arm_convolve_wrapper_s16_get_buffer_size_mve,
    (Function)arm_convolve_wrapper_s4,
    (Function)arm_convolve_wrapper_s4_get_buffer_size,
    (Function)arm_convolve_wrapper_s4_get_buffer_size_dsp,
    (Function)arm_convolve_wrapper_s4_get_buffer_size_mve,
    (Function)arm_convolve_wrapper_s8,
    (Function)arm_convolve_wrapper_s8_get_buffer_size,
    (Function)arm_convolve_wrapper_s8_get_buffer_size_dsp,
    (Function)arm_convolve_wrapper_s8_get_buffer_size_mve,
    (Function)arm_depthwise_conv_3x3_s8,
    (Function)arm_depthwise_conv_fast_s16,
    (Function)arm_depthwise_conv_fast_s16_get_buffer_size,
    (Function)arm_depthwise_conv_s16,
    (Function)arm_depthwise_conv_s4,
    (Function)arm_depthwise_conv_s4_opt,
    (Function)arm_depthwise_conv_s4_opt_get_buffer_size,
    (Function)arm_depthwise_conv_s8,
    (Function)arm_depthwise_conv_s8_opt,
    (Function)arm_depthwise_conv_s8_opt_get_buffer_size,
    (Function)arm_depthwise_conv_wrapper_s16,
    (Function)arm_depthwise_conv_wrapper_s16_get_buffer_size,
    (Function)arm_depthwise_conv_wrapper_s16_get_buffer_size_dsp,
    (Function)arm_depthwise_conv_wrapper_s16_get_buffer_size_mve,
    (Function)arm_depthwise_conv_wrapper_s4,
    (Function)arm_depthwise_conv_wrapper_s4_get_buffer_size,
    (Function)arm_depthwise_conv_wrapper_s4_get_buffer_size_dsp,
    (Function)arm_depthwise_conv_wrapper_s4_get_buffer_size_mve,
    (Function)arm_depthwise_conv_wrapper_s8,
    (Function)arm_depthwise_conv_wrapper_s8_get_buffer_size,
    (Function)arm_depthwise_conv_wrapper_s8_get_buffer_size_dsp,
    (Function)arm_depthwise_conv_wrapper_s8_get_buffer_size_mve,
    (Function)arm_elementwise_add_s16,
    (Function)arm_elementwise_add_s8,
    (Function)arm_elementwise_mul_s16,
    (Function)arm_elementwise_mul_s8,
    (Function)arm_fully_connected_per_channel_s8,
    (Function)arm_fully_connected_s16,
    (Function)arm_fully_connected_s16_get_buffer_size,
    (Function)arm_fully_connected_s16_get_buffer_size_dsp,
    (Function)arm_fully_connected_s16_get_buffer_size_mve,
    (Function)arm_fully_connected_s4,
    (Function)arm_fully_connected_s8,
    (Function)arm_fully_connected_s8_get_buffer_size,
    (Function)arm_fully_connected_s8_get_buffer_size_dsp,
    (Function)arm_fully_connected_s8_get_buffer_size_mve,
    (Function)arm_fully_connected_wrapper_s8,
    (Function)arm_lstm_unidirectional_s16,
    (Function)arm_lstm_unidirectional_s8,
    (Function)arm_max_pool_s16,
    (Function)arm_max_pool_s8,
    (Function)arm_maximum_s8,
    (Function)arm_minimum_s8,
    (Function)arm_nn_activation_s16,
    (Function)arm_pad_s8,
    (Function)arm_relu6_s8,
    (Function)arm_relu_q15,
    (Function)arm_relu_q7,
    (Function)arm_reshape_s8,
    (Function)arm_softmax_s16,
    (Function)arm_softmax_s8,
    (Function)arm_softmax_s8_s16,
    (Function)arm_softmax_u8,
    (Function)arm_svdf_s8,
    (Function)arm_svdf_s8_get_buffer_size,
    (Function)arm_svdf_s8_get_buffer_size_dsp,
    (Function)arm_svdf_s8_get_buffer_size_mve,
    (Function)arm_svdf_state_s16_s8,
    (Function)arm_transpose_conv_s8,
    (Function)arm_transpose_conv_s8_get_buffer_size,
    (Function)arm_transpose_conv_s8_get_buffer_size_mve,
    (Function)arm_transpose_conv_s8_get_reverse_conv_buffer_size,
    (Function)arm_transpose_conv_wrapper_s8,
    (Function)arm_transpose_s8,
    (Function)arm_vector_sum_s8,
    (Function)arm_vector_sum_s8_s64,
};

/* The sizes that CMSIS-NN's structs have, on a host with 32-bit or 64-bit pointers. */
static int has_layouts(void) {
  return sizeof(cmsis_nn_conv_params) == 40 && sizeof(cmsis_nn_dw_conv_params) == 44 &&
         sizeof(cmsis_nn_transpose_conv_params) == 48 && sizeof(cmsis_nn_pool_params) == 24 &&
         sizeof(cmsis_nn_fc_params) == 20 && sizeof(cmsis_nn_bmm_params) == 24 &&
         sizeof(cmsis_nn_svdf_params) == 28 && offsetof(cmsis_nn_tile, h) == 4 &&
         sizeof(cmsis_nn_lstm_params) == (sizeof(void*) == 8 ? 320 : 220);
}

int main(void) {
  size_t linked = 0;
  for (size_t i = 0; i < sizeof kFunctions / sizeof kFunctions[0]; ++i) {
    const volatile Function function = kFunctions[i];
    if (function != NULL) ++linked;
  }
  printf("%zu functions\n", linked);
  return linked == 109 && has_layouts() ? 0 : 1;
}
