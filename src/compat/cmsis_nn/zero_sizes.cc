// The size functions that answer 0: those for this build, which has its own memory, and those for
// kernels that need none on a Cortex-M.
#include "assay/cmsis_nn/Include/arm_nnfunctions.h"

int32_t arm_convolve_wrapper_s4_get_buffer_size(const cmsis_nn_conv_params* /*params*/,
                                                const cmsis_nn_dims* /*input_dims*/,
                                                const cmsis_nn_dims* /*filter_dims*/,
                                                const cmsis_nn_dims* /*output_dims*/) {
  return 0;
}
int32_t arm_convolve_wrapper_s8_get_buffer_size(const cmsis_nn_conv_params* /*params*/,
                                                const cmsis_nn_dims* /*input_dims*/,
                                                const cmsis_nn_dims* /*filter_dims*/,
                                                const cmsis_nn_dims* /*output_dims*/) {
  return 0;
}
int32_t arm_convolve_wrapper_s16_get_buffer_size(const cmsis_nn_conv_params* /*params*/,
                                                 const cmsis_nn_dims* /*input_dims*/,
                                                 const cmsis_nn_dims* /*filter_dims*/,
                                                 const cmsis_nn_dims* /*output_dims*/) {
  return 0;
}
int32_t arm_convolve_s4_get_buffer_size(const cmsis_nn_dims* /*input_dims*/,
                                        const cmsis_nn_dims* /*filter_dims*/) {
  return 0;
}
int32_t arm_convolve_s8_get_buffer_size(const cmsis_nn_dims* /*input_dims*/,
                                        const cmsis_nn_dims* /*filter_dims*/) {
  return 0;
}
int32_t arm_convolve_s16_get_buffer_size(const cmsis_nn_dims* /*input_dims*/,
                                         const cmsis_nn_dims* /*filter_dims*/) {
  return 0;
}
int32_t arm_convolve_1x1_s4_fast_get_buffer_size(const cmsis_nn_dims* /*input_dims*/) { return 0; }
int32_t arm_convolve_1_x_n_s4_get_buffer_size(const cmsis_nn_conv_params* /*params*/,
                                              const cmsis_nn_dims* /*input_dims*/,
                                              const cmsis_nn_dims* /*filter_dims*/,
                                              const cmsis_nn_dims* /*output_dims*/) {
  return 0;
}
int32_t arm_convolve_1x1_s8_fast_get_buffer_size(const cmsis_nn_dims* /*input_dims*/) { return 0; }
int32_t arm_convolve_1_x_n_s8_get_buffer_size(const cmsis_nn_conv_params* /*params*/,
                                              const cmsis_nn_dims* /*input_dims*/,
                                              const cmsis_nn_dims* /*filter_dims*/,
                                              const cmsis_nn_dims* /*output_dims*/) {
  return 0;
}
int32_t arm_depthwise_conv_wrapper_s4_get_buffer_size(const cmsis_nn_dw_conv_params* /*params*/,
                                                      const cmsis_nn_dims* /*input_dims*/,
                                                      const cmsis_nn_dims* /*filter_dims*/,
                                                      const cmsis_nn_dims* /*output_dims*/) {
  return 0;
}
int32_t arm_depthwise_conv_wrapper_s8_get_buffer_size(const cmsis_nn_dw_conv_params* /*params*/,
                                                      const cmsis_nn_dims* /*input_dims*/,
                                                      const cmsis_nn_dims* /*filter_dims*/,
                                                      const cmsis_nn_dims* /*output_dims*/) {
  return 0;
}
int32_t arm_depthwise_conv_wrapper_s16_get_buffer_size(const cmsis_nn_dw_conv_params* /*params*/,
                                                       const cmsis_nn_dims* /*input_dims*/,
                                                       const cmsis_nn_dims* /*filter_dims*/,
                                                       const cmsis_nn_dims* /*output_dims*/) {
  return 0;
}
int32_t arm_depthwise_conv_s8_opt_get_buffer_size(const cmsis_nn_dims* /*input_dims*/,
                                                  const cmsis_nn_dims* /*filter_dims*/) {
  return 0;
}
int32_t arm_depthwise_conv_fast_s16_get_buffer_size(const cmsis_nn_dims* /*input_dims*/,
                                                    const cmsis_nn_dims* /*filter_dims*/) {
  return 0;
}
int32_t arm_transpose_conv_s8_get_buffer_size(const cmsis_nn_transpose_conv_params* /*params*/,
                                              const cmsis_nn_dims* /*input_dims*/,
                                              const cmsis_nn_dims* /*filter_dims*/,
                                              const cmsis_nn_dims* /*output_dims*/) {
  return 0;
}
int32_t arm_transpose_conv_s8_get_reverse_conv_buffer_size(
    const cmsis_nn_transpose_conv_params* /*params*/, const cmsis_nn_dims* /*input_dims*/,
    const cmsis_nn_dims* /*filter_dims*/) {
  return 0;
}
int32_t arm_fully_connected_s8_get_buffer_size(const cmsis_nn_dims* /*filter_dims*/) { return 0; }
int32_t arm_fully_connected_s8_get_buffer_size_dsp(const cmsis_nn_dims* /*filter_dims*/) {
  return 0;
}
int32_t arm_fully_connected_s16_get_buffer_size(const cmsis_nn_dims* /*filter_dims*/) { return 0; }
int32_t arm_fully_connected_s16_get_buffer_size_dsp(const cmsis_nn_dims* /*filter_dims*/) {
  return 0;
}
int32_t arm_fully_connected_s16_get_buffer_size_mve(const cmsis_nn_dims* /*filter_dims*/) {
  return 0;
}
int32_t arm_svdf_s8_get_buffer_size(const cmsis_nn_dims* /*filter_dims*/) { return 0; }
int32_t arm_svdf_s8_get_buffer_size_dsp(const cmsis_nn_dims* /*filter_dims*/) { return 0; }
int32_t arm_avgpool_s8_get_buffer_size(int /*output_width*/, int /*channels*/) { return 0; }
int32_t arm_avgpool_s8_get_buffer_size_mve(int /*output_width*/, int /*channels*/) { return 0; }
int32_t arm_avgpool_s16_get_buffer_size(int /*output_width*/, int /*channels*/) { return 0; }
int32_t arm_avgpool_s16_get_buffer_size_mve(int /*output_width*/, int /*channels*/) { return 0; }
