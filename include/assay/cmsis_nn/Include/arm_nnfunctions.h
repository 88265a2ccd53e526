/* CMSIS-NN's integer functions, computed on the host by Assay.
 *
 * Tensors are in C order, with the channels last. A bias may be NULL. "s4" in a name means int4
 * weights, two to a byte with the low nibble first. The int16 functions read no offsets. No
 * function reads `scratch` or `bias_dims`, and one that fails writes nothing. */
#ifndef ASSAY_ARM_NNFUNCTIONS_H
#define ASSAY_ARM_NNFUNCTIONS_H

#include "arm_nn_math_types.h"
#include "arm_nn_types.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Assay's own: why this thread's last failed call failed, also one that returns no status. */
const char* assay_cmsis_nn_last_error(void);

/* Convolutions. The filter is [output channels, h, w, c]. With int8 weights and activations, a c
 * below the input's makes groups. */
arm_cmsis_nn_status arm_convolve_wrapper_s4(const cmsis_nn_context* scratch,
                                            const cmsis_nn_conv_params* params,
                                            const cmsis_nn_per_channel_quant_params* scaling,
                                            const cmsis_nn_dims* input_dims, const int8_t* input,
                                            const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                            const cmsis_nn_dims* bias_dims, const int32_t* bias,
                                            const cmsis_nn_dims* output_dims, int8_t* output);
arm_cmsis_nn_status arm_convolve_wrapper_s8(const cmsis_nn_context* scratch,
                                            const cmsis_nn_conv_params* params,
                                            const cmsis_nn_per_channel_quant_params* scaling,
                                            const cmsis_nn_dims* input_dims, const int8_t* input,
                                            const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                            const cmsis_nn_dims* bias_dims, const int32_t* bias,
                                            const cmsis_nn_dims* output_dims, int8_t* output);
arm_cmsis_nn_status arm_convolve_wrapper_s16(const cmsis_nn_context* scratch,
                                             const cmsis_nn_conv_params* params,
                                             const cmsis_nn_per_channel_quant_params* scaling,
                                             const cmsis_nn_dims* input_dims, const int16_t* input,
                                             const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                             const cmsis_nn_dims* bias_dims,
                                             const cmsis_nn_bias_data* bias,
                                             const cmsis_nn_dims* output_dims, int16_t* output);
arm_cmsis_nn_status arm_convolve_s4(const cmsis_nn_context* scratch,
                                    const cmsis_nn_conv_params* params,
                                    const cmsis_nn_per_channel_quant_params* scaling,
                                    const cmsis_nn_dims* input_dims, const int8_t* input,
                                    const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                    const cmsis_nn_dims* bias_dims, const int32_t* bias,
                                    const cmsis_nn_dims* output_dims, int8_t* output);
arm_cmsis_nn_status arm_convolve_s16(const cmsis_nn_context* scratch,
                                     const cmsis_nn_conv_params* params,
                                     const cmsis_nn_per_channel_quant_params* scaling,
                                     const cmsis_nn_dims* input_dims, const int16_t* input,
                                     const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                     const cmsis_nn_dims* bias_dims, const cmsis_nn_bias_data* bias,
                                     const cmsis_nn_dims* output_dims, int16_t* output);

/* Unless `upscale_dims` is NULL, an h or w of 2 there says that only every second row or column of
 * `input_dims` is stored. The others count as 0. */
arm_cmsis_nn_status arm_convolve_s8(const cmsis_nn_context* scratch,
                                    const cmsis_nn_conv_params* params,
                                    const cmsis_nn_per_channel_quant_params* scaling,
                                    const cmsis_nn_dims* input_dims, const int8_t* input,
                                    const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                    const cmsis_nn_dims* bias_dims, const int32_t* bias,
                                    const cmsis_nn_dims* upscale_dims,
                                    const cmsis_nn_dims* output_dims, int8_t* output);

/* For an even number of weights in each channel. */
arm_cmsis_nn_status arm_convolve_even_s4(const cmsis_nn_context* scratch,
                                         const cmsis_nn_conv_params* params,
                                         const cmsis_nn_per_channel_quant_params* scaling,
                                         const cmsis_nn_dims* input_dims, const int8_t* input,
                                         const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                         const cmsis_nn_dims* bias_dims, const int32_t* bias,
                                         const cmsis_nn_dims* output_dims, int8_t* output);

/* For a 1x1 filter without padding; the fast ones also need strides of 1. */
arm_cmsis_nn_status arm_convolve_1x1_s4(const cmsis_nn_context* scratch,
                                        const cmsis_nn_conv_params* params,
                                        const cmsis_nn_per_channel_quant_params* scaling,
                                        const cmsis_nn_dims* input_dims, const int8_t* input,
                                        const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                        const cmsis_nn_dims* bias_dims, const int32_t* bias,
                                        const cmsis_nn_dims* output_dims, int8_t* output);
arm_cmsis_nn_status arm_convolve_1x1_s4_fast(const cmsis_nn_context* scratch,
                                             const cmsis_nn_conv_params* params,
                                             const cmsis_nn_per_channel_quant_params* scaling,
                                             const cmsis_nn_dims* input_dims, const int8_t* input,
                                             const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                             const cmsis_nn_dims* bias_dims, const int32_t* bias,
                                             const cmsis_nn_dims* output_dims, int8_t* output);
arm_cmsis_nn_status arm_convolve_1x1_s8(const cmsis_nn_context* scratch,
                                        const cmsis_nn_conv_params* params,
                                        const cmsis_nn_per_channel_quant_params* scaling,
                                        const cmsis_nn_dims* input_dims, const int8_t* input,
                                        const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                        const cmsis_nn_dims* bias_dims, const int32_t* bias,
                                        const cmsis_nn_dims* output_dims, int8_t* output);
arm_cmsis_nn_status arm_convolve_1x1_s8_fast(const cmsis_nn_context* scratch,
                                             const cmsis_nn_conv_params* params,
                                             const cmsis_nn_per_channel_quant_params* scaling,
                                             const cmsis_nn_dims* input_dims, const int8_t* input,
                                             const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                             const cmsis_nn_dims* bias_dims, const int32_t* bias,
                                             const cmsis_nn_dims* output_dims, int8_t* output);

/* For an input of one row, no dilation, and a stride times channels that 4 divides. */
arm_cmsis_nn_status arm_convolve_1_x_n_s4(const cmsis_nn_context* scratch,
                                          const cmsis_nn_conv_params* params,
                                          const cmsis_nn_per_channel_quant_params* scaling,
                                          const cmsis_nn_dims* input_dims, const int8_t* input,
                                          const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                          const cmsis_nn_dims* bias_dims, const int32_t* bias,
                                          const cmsis_nn_dims* output_dims, int8_t* output);
arm_cmsis_nn_status arm_convolve_1_x_n_s8(const cmsis_nn_context* scratch,
                                          const cmsis_nn_conv_params* params,
                                          const cmsis_nn_per_channel_quant_params* scaling,
                                          const cmsis_nn_dims* input_dims, const int8_t* input,
                                          const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                          const cmsis_nn_dims* bias_dims, const int32_t* bias,
                                          const cmsis_nn_dims* output_dims, int8_t* output);

/* Depthwise convolutions. The filter is [1, h, w, output channels]. */
arm_cmsis_nn_status arm_depthwise_conv_wrapper_s4(
    const cmsis_nn_context* scratch, const cmsis_nn_dw_conv_params* params,
    const cmsis_nn_per_channel_quant_params* scaling, const cmsis_nn_dims* input_dims,
    const int8_t* input, const cmsis_nn_dims* filter_dims, const int8_t* filter,
    const cmsis_nn_dims* bias_dims, const int32_t* bias, const cmsis_nn_dims* output_dims,
    int8_t* output);
arm_cmsis_nn_status arm_depthwise_conv_wrapper_s8(
    const cmsis_nn_context* scratch, const cmsis_nn_dw_conv_params* params,
    const cmsis_nn_per_channel_quant_params* scaling, const cmsis_nn_dims* input_dims,
    const int8_t* input, const cmsis_nn_dims* filter_dims, const int8_t* filter,
    const cmsis_nn_dims* bias_dims, const int32_t* bias, const cmsis_nn_dims* output_dims,
    int8_t* output);
arm_cmsis_nn_status arm_depthwise_conv_wrapper_s16(
    const cmsis_nn_context* scratch, const cmsis_nn_dw_conv_params* params,
    const cmsis_nn_per_channel_quant_params* scaling, const cmsis_nn_dims* input_dims,
    const int16_t* input, const cmsis_nn_dims* filter_dims, const int8_t* filter,
    const cmsis_nn_dims* bias_dims, const int64_t* bias, const cmsis_nn_dims* output_dims,
    int16_t* output);
arm_cmsis_nn_status arm_depthwise_conv_s4(const cmsis_nn_context* scratch,
                                          const cmsis_nn_dw_conv_params* params,
                                          const cmsis_nn_per_channel_quant_params* scaling,
                                          const cmsis_nn_dims* input_dims, const int8_t* input,
                                          const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                          const cmsis_nn_dims* bias_dims, const int32_t* bias,
                                          const cmsis_nn_dims* output_dims, int8_t* output);
arm_cmsis_nn_status arm_depthwise_conv_s8(const cmsis_nn_context* scratch,
                                          const cmsis_nn_dw_conv_params* params,
                                          const cmsis_nn_per_channel_quant_params* scaling,
                                          const cmsis_nn_dims* input_dims, const int8_t* input,
                                          const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                          const cmsis_nn_dims* bias_dims, const int32_t* bias,
                                          const cmsis_nn_dims* output_dims, int8_t* output);
arm_cmsis_nn_status arm_depthwise_conv_s16(const cmsis_nn_context* scratch,
                                           const cmsis_nn_dw_conv_params* params,
                                           const cmsis_nn_per_channel_quant_params* scaling,
                                           const cmsis_nn_dims* input_dims, const int16_t* input,
                                           const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                           const cmsis_nn_dims* bias_dims, const int64_t* bias,
                                           const cmsis_nn_dims* output_dims, int16_t* output);

/* For as many output as input channels. The fast one needs under 512 taps. */
arm_cmsis_nn_status arm_depthwise_conv_s8_opt(const cmsis_nn_context* scratch,
                                              const cmsis_nn_dw_conv_params* params,
                                              const cmsis_nn_per_channel_quant_params* scaling,
                                              const cmsis_nn_dims* input_dims, const int8_t* input,
                                              const cmsis_nn_dims* filter_dims,
                                              const int8_t* filter, const cmsis_nn_dims* bias_dims,
                                              const int32_t* bias, const cmsis_nn_dims* output_dims,
                                              int8_t* output);
arm_cmsis_nn_status arm_depthwise_conv_fast_s16(
    const cmsis_nn_context* scratch, const cmsis_nn_dw_conv_params* params,
    const cmsis_nn_per_channel_quant_params* scaling, const cmsis_nn_dims* input_dims,
    const int16_t* input, const cmsis_nn_dims* filter_dims, const int8_t* filter,
    const cmsis_nn_dims* bias_dims, const int64_t* bias, const cmsis_nn_dims* output_dims,
    int16_t* output);

/* The same for one image without dilation. The 3x3 one pads at most one column. */
arm_cmsis_nn_status arm_depthwise_conv_s4_opt(const cmsis_nn_context* scratch,
                                              const cmsis_nn_dw_conv_params* params,
                                              const cmsis_nn_per_channel_quant_params* scaling,
                                              const cmsis_nn_dims* input_dims, const int8_t* input,
                                              const cmsis_nn_dims* filter_dims,
                                              const int8_t* filter, const cmsis_nn_dims* bias_dims,
                                              const int32_t* bias, const cmsis_nn_dims* output_dims,
                                              int8_t* output);
arm_cmsis_nn_status arm_depthwise_conv_3x3_s8(const cmsis_nn_context* scratch,
                                              const cmsis_nn_dw_conv_params* params,
                                              const cmsis_nn_per_channel_quant_params* scaling,
                                              const cmsis_nn_dims* input_dims, const int8_t* input,
                                              const cmsis_nn_dims* filter_dims,
                                              const int8_t* filter, const cmsis_nn_dims* bias_dims,
                                              const int32_t* bias, const cmsis_nn_dims* output_dims,
                                              int8_t* output);

/* Transposed convolutions. The filter is [output channels, h, w, input channels]. */
arm_cmsis_nn_status arm_transpose_conv_wrapper_s8(
    const cmsis_nn_context* scratch, const cmsis_nn_context* more_scratch,
    const cmsis_nn_transpose_conv_params* params, const cmsis_nn_per_channel_quant_params* scaling,
    const cmsis_nn_dims* input_dims, const int8_t* input, const cmsis_nn_dims* filter_dims,
    const int8_t* filter, const cmsis_nn_dims* bias_dims, const int32_t* bias,
    const cmsis_nn_dims* output_dims, int8_t* output);
arm_cmsis_nn_status arm_transpose_conv_s8(const cmsis_nn_context* scratch,
                                          const cmsis_nn_context* more_scratch,
                                          const cmsis_nn_transpose_conv_params* params,
                                          const cmsis_nn_per_channel_quant_params* scaling,
                                          const cmsis_nn_dims* input_dims, const int8_t* input,
                                          const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                          const cmsis_nn_dims* bias_dims, const int32_t* bias,
                                          const cmsis_nn_dims* output_dims, int8_t* output);

/* Dense layers, from [input n, filter n] to [input n, output c]. The filter has a row for each
 * output. As in CMSIS-NN without Helium, the bias comes from `bias` and never from kernel sums. */
arm_cmsis_nn_status arm_fully_connected_s4(const cmsis_nn_context* scratch,
                                           const cmsis_nn_fc_params* params,
                                           const cmsis_nn_per_tensor_quant_params* scaling,
                                           const cmsis_nn_dims* input_dims, const int8_t* input,
                                           const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                           const cmsis_nn_dims* bias_dims, const int32_t* bias,
                                           const cmsis_nn_dims* output_dims, int8_t* output);
arm_cmsis_nn_status arm_fully_connected_s8(const cmsis_nn_context* scratch,
                                           const cmsis_nn_fc_params* params,
                                           const cmsis_nn_per_tensor_quant_params* scaling,
                                           const cmsis_nn_dims* input_dims, const int8_t* input,
                                           const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                           const cmsis_nn_dims* bias_dims, const int32_t* bias,
                                           const cmsis_nn_dims* output_dims, int8_t* output);
arm_cmsis_nn_status arm_fully_connected_s16(const cmsis_nn_context* scratch,
                                            const cmsis_nn_fc_params* params,
                                            const cmsis_nn_per_tensor_quant_params* scaling,
                                            const cmsis_nn_dims* input_dims, const int16_t* input,
                                            const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                            const cmsis_nn_dims* bias_dims, const int64_t* bias,
                                            const cmsis_nn_dims* output_dims, int16_t* output);
arm_cmsis_nn_status arm_fully_connected_per_channel_s8(
    const cmsis_nn_context* scratch, const cmsis_nn_fc_params* params,
    const cmsis_nn_per_channel_quant_params* scaling, const cmsis_nn_dims* input_dims,
    const int8_t* input, const cmsis_nn_dims* filter_dims, const int8_t* filter,
    const cmsis_nn_dims* bias_dims, const int32_t* bias, const cmsis_nn_dims* output_dims,
    int8_t* output);
arm_cmsis_nn_status arm_fully_connected_wrapper_s8(
    const cmsis_nn_context* scratch, const cmsis_nn_fc_params* params,
    const cmsis_nn_quant_params* scaling, const cmsis_nn_dims* input_dims, const int8_t* input,
    const cmsis_nn_dims* filter_dims, const int8_t* filter, const cmsis_nn_dims* bias_dims,
    const int32_t* bias, const cmsis_nn_dims* output_dims, int8_t* output);

/* Kernel sums: for each row, its bias plus input_offset times the sum of its weights, each with
 * filter_offset added. */
arm_cmsis_nn_status arm_vector_sum_s8(int32_t* sums, int32_t columns, int32_t rows,
                                      const int8_t* filter, int32_t input_offset,
                                      int32_t filter_offset, const int32_t* bias);
arm_cmsis_nn_status arm_vector_sum_s8_s64(int64_t* sums, int32_t columns, int32_t rows,
                                          const int8_t* filter, int32_t input_offset,
                                          const int64_t* bias);

/* Products of matrices [w, c], of which the right one is transposed. n and h are broadcast. */
arm_cmsis_nn_status arm_batch_matmul_s8(const cmsis_nn_context* scratch,
                                        const cmsis_nn_bmm_params* params,
                                        const cmsis_nn_per_tensor_quant_params* scaling,
                                        const cmsis_nn_dims* left_dims, const int8_t* left,
                                        const cmsis_nn_dims* right_dims, const int8_t* right,
                                        const cmsis_nn_dims* output_dims, int8_t* output);
arm_cmsis_nn_status arm_batch_matmul_s16(const cmsis_nn_context* scratch,
                                         const cmsis_nn_bmm_params* params,
                                         const cmsis_nn_per_tensor_quant_params* scaling,
                                         const cmsis_nn_dims* left_dims, const int16_t* left,
                                         const cmsis_nn_dims* right_dims, const int16_t* right,
                                         const cmsis_nn_dims* output_dims, int16_t* output);

/* Pools. The batch and the channels are the input's. */
arm_cmsis_nn_status arm_avgpool_s8(const cmsis_nn_context* scratch,
                                   const cmsis_nn_pool_params* params,
                                   const cmsis_nn_dims* input_dims, const int8_t* input,
                                   const cmsis_nn_dims* filter_dims,
                                   const cmsis_nn_dims* output_dims, int8_t* output);
arm_cmsis_nn_status arm_avgpool_s16(const cmsis_nn_context* scratch,
                                    const cmsis_nn_pool_params* params,
                                    const cmsis_nn_dims* input_dims, const int16_t* input,
                                    const cmsis_nn_dims* filter_dims,
                                    const cmsis_nn_dims* output_dims, int16_t* output);
arm_cmsis_nn_status arm_max_pool_s8(const cmsis_nn_context* scratch,
                                    const cmsis_nn_pool_params* params,
                                    const cmsis_nn_dims* input_dims, const int8_t* input,
                                    const cmsis_nn_dims* filter_dims,
                                    const cmsis_nn_dims* output_dims, int8_t* output);
arm_cmsis_nn_status arm_max_pool_s16(const cmsis_nn_context* scratch,
                                     const cmsis_nn_pool_params* params,
                                     const cmsis_nn_dims* input_dims, const int16_t* input,
                                     const cmsis_nn_dims* filter_dims,
                                     const cmsis_nn_dims* output_dims, int16_t* output);

/* Sums and products of two arrays of `size` elements. */
arm_cmsis_nn_status arm_elementwise_add_s8(const int8_t* a, const int8_t* b, int32_t a_offset,
                                           int32_t a_multiplier, int32_t a_shift, int32_t b_offset,
                                           int32_t b_multiplier, int32_t b_shift,
                                           int32_t left_shift, int8_t* output,
                                           int32_t output_offset, int32_t output_multiplier,
                                           int32_t output_shift, int32_t output_min,
                                           int32_t output_max, int32_t size);
arm_cmsis_nn_status arm_elementwise_add_s16(const int16_t* a, const int16_t* b, int32_t a_offset,
                                            int32_t a_multiplier, int32_t a_shift, int32_t b_offset,
                                            int32_t b_multiplier, int32_t b_shift,
                                            int32_t left_shift, int16_t* output,
                                            int32_t output_offset, int32_t output_multiplier,
                                            int32_t output_shift, int32_t output_min,
                                            int32_t output_max, int32_t size);
arm_cmsis_nn_status arm_elementwise_mul_s8(const int8_t* a, const int8_t* b, int32_t a_offset,
                                           int32_t b_offset, int8_t* output, int32_t output_offset,
                                           int32_t output_multiplier, int32_t output_shift,
                                           int32_t output_min, int32_t output_max, int32_t size);
arm_cmsis_nn_status arm_elementwise_mul_s16(const int16_t* a, const int16_t* b, int32_t a_offset,
                                            int32_t b_offset, int16_t* output,
                                            int32_t output_offset, int32_t output_multiplier,
                                            int32_t output_shift, int32_t output_min,
                                            int32_t output_max, int32_t size);

/* These broadcast any axis. */
arm_cmsis_nn_status arm_minimum_s8(const cmsis_nn_context* scratch, const int8_t* a,
                                   const cmsis_nn_dims* a_dims, const int8_t* b,
                                   const cmsis_nn_dims* b_dims, int8_t* output,
                                   const cmsis_nn_dims* output_dims);
arm_cmsis_nn_status arm_maximum_s8(const cmsis_nn_context* scratch, const int8_t* a,
                                   const cmsis_nn_dims* a_dims, const int8_t* b,
                                   const cmsis_nn_dims* b_dims, int8_t* output,
                                   const cmsis_nn_dims* output_dims);

/* They clamp the stored values in place: from 0 up, or from 0 to 6. */
void arm_relu_q7(int8_t* values, uint16_t size);
void arm_relu_q15(int16_t* values, uint16_t size);
void arm_relu6_s8(int8_t* values, uint16_t size);

/* From inputs with 12 - left_shift fraction bits to outputs with 15. */
arm_cmsis_nn_status arm_nn_activation_s16(const int16_t* input, int16_t* output, int32_t size,
                                          int32_t left_shift, arm_nn_activation_type function);

/* The softmax of each row. An input counts as nothing if it less the row's largest is below
 * `diff_min`. */
void arm_softmax_s8(const int8_t* input, int32_t rows, int32_t columns, int32_t multiplier,
                    int32_t shift, int32_t diff_min, int8_t* output);
void arm_softmax_s8_s16(const int8_t* input, int32_t rows, int32_t columns, int32_t multiplier,
                        int32_t shift, int32_t diff_min, int16_t* output);
void arm_softmax_u8(const uint8_t* input, int32_t rows, int32_t columns, int32_t multiplier,
                    int32_t shift, int32_t diff_min, uint8_t* output);
arm_cmsis_nn_status arm_softmax_s16(const int16_t* input, int32_t rows, int32_t columns,
                                    int32_t multiplier, int32_t shift,
                                    const cmsis_nn_softmax_lut_s16* tables, int16_t* output);

/* One step of an SVDF, which updates `state`. The input is [input n, input h]. There are
 * `feature_dims->n` filters, of which each remembers `time_dims->h` steps. */
arm_cmsis_nn_status arm_svdf_s8(
    const cmsis_nn_context* kernel_sums, const cmsis_nn_context* scratch,
    const cmsis_nn_context* more_scratch, const cmsis_nn_svdf_params* params,
    const cmsis_nn_per_tensor_quant_params* to_state,
    const cmsis_nn_per_tensor_quant_params* to_output, const cmsis_nn_dims* input_dims,
    const int8_t* input, const cmsis_nn_dims* state_dims, int8_t* state,
    const cmsis_nn_dims* feature_dims, const int8_t* feature_weights,
    const cmsis_nn_dims* time_dims, const int8_t* time_weights, const cmsis_nn_dims* bias_dims,
    const int32_t* bias, const cmsis_nn_dims* output_dims, int8_t* output);
arm_cmsis_nn_status arm_svdf_state_s16_s8(
    const cmsis_nn_context* scratch, const cmsis_nn_context* more_scratch,
    const cmsis_nn_svdf_params* params, const cmsis_nn_per_tensor_quant_params* to_state,
    const cmsis_nn_per_tensor_quant_params* to_output, const cmsis_nn_dims* input_dims,
    const int8_t* input, const cmsis_nn_dims* state_dims, int16_t* state,
    const cmsis_nn_dims* feature_dims, const int8_t* feature_weights,
    const cmsis_nn_dims* time_dims, const int16_t* time_weights, const cmsis_nn_dims* bias_dims,
    const int32_t* bias, const cmsis_nn_dims* output_dims, int8_t* output);

/* An LSTM over all time steps. */
arm_cmsis_nn_status arm_lstm_unidirectional_s8(const int8_t* input, int8_t* output,
                                               const cmsis_nn_lstm_params* params,
                                               cmsis_nn_lstm_context* state);
arm_cmsis_nn_status arm_lstm_unidirectional_s16(const int16_t* input, int16_t* output,
                                                const cmsis_nn_lstm_params* params,
                                                cmsis_nn_lstm_context* state);

/* Copies. */
void arm_reshape_s8(const int8_t* input, int8_t* output, uint32_t size);
arm_cmsis_nn_status arm_transpose_s8(const int8_t* input, int8_t* output,
                                     const cmsis_nn_dims* input_dims,
                                     const cmsis_nn_dims* output_dims,
                                     const cmsis_nn_transpose_params* params);
arm_cmsis_nn_status arm_pad_s8(const int8_t* input, int8_t* output, int8_t value,
                               const cmsis_nn_dims* input_dims, const cmsis_nn_dims* before,
                               const cmsis_nn_dims* after);

/* Each copies one input [w, z, y, x] into an output that is larger along the named axis, where it
 * starts at `offset`. */
void arm_concatenation_s8_x(const int8_t* input, uint16_t x, uint16_t y, uint16_t z, uint16_t w,
                            int8_t* output, uint16_t output_x, uint32_t offset);
void arm_concatenation_s8_y(const int8_t* input, uint16_t x, uint16_t y, uint16_t z, uint16_t w,
                            int8_t* output, uint16_t output_y, uint32_t offset);
void arm_concatenation_s8_z(const int8_t* input, uint16_t x, uint16_t y, uint16_t z, uint16_t w,
                            int8_t* output, uint16_t output_z, uint32_t offset);
void arm_concatenation_s8_w(const int8_t* input, uint16_t x, uint16_t y, uint16_t z, uint16_t w,
                            int8_t* output, uint32_t offset);

/* Sizes of scratch memory, in bytes. Those for this build are 0, but for that of s4_opt. A name
 * that ends in _dsp or _mve gives what CMSIS-NN needs on a core with the DSP extension, or with
 * Helium. */
int32_t arm_convolve_wrapper_s4_get_buffer_size(const cmsis_nn_conv_params* params,
                                                const cmsis_nn_dims* input_dims,
                                                const cmsis_nn_dims* filter_dims,
                                                const cmsis_nn_dims* output_dims);
int32_t arm_convolve_wrapper_s4_get_buffer_size_dsp(const cmsis_nn_conv_params* params,
                                                    const cmsis_nn_dims* input_dims,
                                                    const cmsis_nn_dims* filter_dims,
                                                    const cmsis_nn_dims* output_dims);
int32_t arm_convolve_wrapper_s4_get_buffer_size_mve(const cmsis_nn_conv_params* params,
                                                    const cmsis_nn_dims* input_dims,
                                                    const cmsis_nn_dims* filter_dims,
                                                    const cmsis_nn_dims* output_dims);
int32_t arm_convolve_wrapper_s8_get_buffer_size(const cmsis_nn_conv_params* params,
                                                const cmsis_nn_dims* input_dims,
                                                const cmsis_nn_dims* filter_dims,
                                                const cmsis_nn_dims* output_dims);
int32_t arm_convolve_wrapper_s8_get_buffer_size_dsp(const cmsis_nn_conv_params* params,
                                                    const cmsis_nn_dims* input_dims,
                                                    const cmsis_nn_dims* filter_dims,
                                                    const cmsis_nn_dims* output_dims);
int32_t arm_convolve_wrapper_s8_get_buffer_size_mve(const cmsis_nn_conv_params* params,
                                                    const cmsis_nn_dims* input_dims,
                                                    const cmsis_nn_dims* filter_dims,
                                                    const cmsis_nn_dims* output_dims);
int32_t arm_convolve_wrapper_s16_get_buffer_size(const cmsis_nn_conv_params* params,
                                                 const cmsis_nn_dims* input_dims,
                                                 const cmsis_nn_dims* filter_dims,
                                                 const cmsis_nn_dims* output_dims);
int32_t arm_convolve_wrapper_s16_get_buffer_size_dsp(const cmsis_nn_conv_params* params,
                                                     const cmsis_nn_dims* input_dims,
                                                     const cmsis_nn_dims* filter_dims,
                                                     const cmsis_nn_dims* output_dims);
int32_t arm_convolve_wrapper_s16_get_buffer_size_mve(const cmsis_nn_conv_params* params,
                                                     const cmsis_nn_dims* input_dims,
                                                     const cmsis_nn_dims* filter_dims,
                                                     const cmsis_nn_dims* output_dims);
int32_t arm_convolve_s4_get_buffer_size(const cmsis_nn_dims* input_dims,
                                        const cmsis_nn_dims* filter_dims);
int32_t arm_convolve_s8_get_buffer_size(const cmsis_nn_dims* input_dims,
                                        const cmsis_nn_dims* filter_dims);
int32_t arm_convolve_s16_get_buffer_size(const cmsis_nn_dims* input_dims,
                                         const cmsis_nn_dims* filter_dims);
int32_t arm_convolve_1x1_s4_fast_get_buffer_size(const cmsis_nn_dims* input_dims);
int32_t arm_convolve_1_x_n_s4_get_buffer_size(const cmsis_nn_conv_params* params,
                                              const cmsis_nn_dims* input_dims,
                                              const cmsis_nn_dims* filter_dims,
                                              const cmsis_nn_dims* output_dims);
int32_t arm_convolve_1x1_s8_fast_get_buffer_size(const cmsis_nn_dims* input_dims);
int32_t arm_convolve_1_x_n_s8_get_buffer_size(const cmsis_nn_conv_params* params,
                                              const cmsis_nn_dims* input_dims,
                                              const cmsis_nn_dims* filter_dims,
                                              const cmsis_nn_dims* output_dims);
int32_t arm_depthwise_conv_wrapper_s4_get_buffer_size(const cmsis_nn_dw_conv_params* params,
                                                      const cmsis_nn_dims* input_dims,
                                                      const cmsis_nn_dims* filter_dims,
                                                      const cmsis_nn_dims* output_dims);
int32_t arm_depthwise_conv_wrapper_s4_get_buffer_size_dsp(const cmsis_nn_dw_conv_params* params,
                                                          const cmsis_nn_dims* input_dims,
                                                          const cmsis_nn_dims* filter_dims,
                                                          const cmsis_nn_dims* output_dims);
int32_t arm_depthwise_conv_wrapper_s4_get_buffer_size_mve(const cmsis_nn_dw_conv_params* params,
                                                          const cmsis_nn_dims* input_dims,
                                                          const cmsis_nn_dims* filter_dims,
                                                          const cmsis_nn_dims* output_dims);
int32_t arm_depthwise_conv_wrapper_s8_get_buffer_size(const cmsis_nn_dw_conv_params* params,
                                                      const cmsis_nn_dims* input_dims,
                                                      const cmsis_nn_dims* filter_dims,
                                                      const cmsis_nn_dims* output_dims);
int32_t arm_depthwise_conv_wrapper_s8_get_buffer_size_dsp(const cmsis_nn_dw_conv_params* params,
                                                          const cmsis_nn_dims* input_dims,
                                                          const cmsis_nn_dims* filter_dims,
                                                          const cmsis_nn_dims* output_dims);
int32_t arm_depthwise_conv_wrapper_s8_get_buffer_size_mve(const cmsis_nn_dw_conv_params* params,
                                                          const cmsis_nn_dims* input_dims,
                                                          const cmsis_nn_dims* filter_dims,
                                                          const cmsis_nn_dims* output_dims);
int32_t arm_depthwise_conv_wrapper_s16_get_buffer_size(const cmsis_nn_dw_conv_params* params,
                                                       const cmsis_nn_dims* input_dims,
                                                       const cmsis_nn_dims* filter_dims,
                                                       const cmsis_nn_dims* output_dims);
int32_t arm_depthwise_conv_wrapper_s16_get_buffer_size_dsp(const cmsis_nn_dw_conv_params* params,
                                                           const cmsis_nn_dims* input_dims,
                                                           const cmsis_nn_dims* filter_dims,
                                                           const cmsis_nn_dims* output_dims);
int32_t arm_depthwise_conv_wrapper_s16_get_buffer_size_mve(const cmsis_nn_dw_conv_params* params,
                                                           const cmsis_nn_dims* input_dims,
                                                           const cmsis_nn_dims* filter_dims,
                                                           const cmsis_nn_dims* output_dims);
int32_t arm_depthwise_conv_s4_opt_get_buffer_size(const cmsis_nn_dims* input_dims,
                                                  const cmsis_nn_dims* filter_dims);
int32_t arm_depthwise_conv_s8_opt_get_buffer_size(const cmsis_nn_dims* input_dims,
                                                  const cmsis_nn_dims* filter_dims);
int32_t arm_depthwise_conv_fast_s16_get_buffer_size(const cmsis_nn_dims* input_dims,
                                                    const cmsis_nn_dims* filter_dims);
int32_t arm_transpose_conv_s8_get_buffer_size(const cmsis_nn_transpose_conv_params* params,
                                              const cmsis_nn_dims* input_dims,
                                              const cmsis_nn_dims* filter_dims,
                                              const cmsis_nn_dims* output_dims);
int32_t arm_transpose_conv_s8_get_buffer_size_mve(const cmsis_nn_transpose_conv_params* params,
                                                  const cmsis_nn_dims* input_dims,
                                                  const cmsis_nn_dims* filter_dims,
                                                  const cmsis_nn_dims* output_dims);
int32_t arm_transpose_conv_s8_get_reverse_conv_buffer_size(
    const cmsis_nn_transpose_conv_params* params, const cmsis_nn_dims* input_dims,
    const cmsis_nn_dims* filter_dims);
int32_t arm_fully_connected_s8_get_buffer_size(const cmsis_nn_dims* filter_dims);
int32_t arm_fully_connected_s8_get_buffer_size_dsp(const cmsis_nn_dims* filter_dims);
int32_t arm_fully_connected_s8_get_buffer_size_mve(const cmsis_nn_dims* filter_dims);
int32_t arm_fully_connected_s16_get_buffer_size(const cmsis_nn_dims* filter_dims);
int32_t arm_fully_connected_s16_get_buffer_size_dsp(const cmsis_nn_dims* filter_dims);
int32_t arm_fully_connected_s16_get_buffer_size_mve(const cmsis_nn_dims* filter_dims);
int32_t arm_svdf_s8_get_buffer_size(const cmsis_nn_dims* filter_dims);
int32_t arm_svdf_s8_get_buffer_size_dsp(const cmsis_nn_dims* filter_dims);
int32_t arm_svdf_s8_get_buffer_size_mve(const cmsis_nn_dims* filter_dims);
int32_t arm_avgpool_s8_get_buffer_size(int output_width, int channels);
int32_t arm_avgpool_s8_get_buffer_size_dsp(int output_width, int channels);
int32_t arm_avgpool_s8_get_buffer_size_mve(int output_width, int channels);
int32_t arm_avgpool_s16_get_buffer_size(int output_width, int channels);
int32_t arm_avgpool_s16_get_buffer_size_dsp(int output_width, int channels);
int32_t arm_avgpool_s16_get_buffer_size_mve(int output_width, int channels);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
