// The convolutions: dense, depthwise and transposed.

#include "compat/cmsis_nn/convolution.h"

namespace assay::cmsis_nn {
namespace {

constexpr cmsis_nn_dims kOneTap = {.n = 0, .h = 1, .w = 1, .c = 0};

}  // namespace
}  // namespace assay::cmsis_nn

using namespace assay::cmsis_nn;

arm_cmsis_nn_status arm_convolve_wrapper_s4(const cmsis_nn_context* /*scratch*/,
                                            const cmsis_nn_conv_params* params,
                                            const cmsis_nn_per_channel_quant_params* scaling,
                                            const cmsis_nn_dims* input_dims, const int8_t* input,
                                            const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                            const cmsis_nn_dims* /*bias_dims*/, const int32_t* bias,
                                            const cmsis_nn_dims* output_dims, int8_t* output) {
  return guarded(__func__, [&] {
    Convolution(4, params, scaling, input_dims, input, filter_dims, filter, bias, output_dims,
                output)
        .run();
  });
}

arm_cmsis_nn_status arm_convolve_s4(const cmsis_nn_context* /*scratch*/,
                                    const cmsis_nn_conv_params* params,
                                    const cmsis_nn_per_channel_quant_params* scaling,
                                    const cmsis_nn_dims* input_dims, const int8_t* input,
                                    const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                    const cmsis_nn_dims* /*bias_dims*/, const int32_t* bias,
                                    const cmsis_nn_dims* output_dims, int8_t* output) {
  return guarded(__func__, [&] {
    Convolution(4, params, scaling, input_dims, input, filter_dims, filter, bias, output_dims,
                output)
        .run();
  });
}

arm_cmsis_nn_status arm_convolve_wrapper_s8(const cmsis_nn_context* /*scratch*/,
                                            const cmsis_nn_conv_params* params,
                                            const cmsis_nn_per_channel_quant_params* scaling,
                                            const cmsis_nn_dims* input_dims, const int8_t* input,
                                            const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                            const cmsis_nn_dims* /*bias_dims*/, const int32_t* bias,
                                            const cmsis_nn_dims* output_dims, int8_t* output) {
  return guarded(__func__, [&] {
    Convolution call(8, params, scaling, input_dims, input, filter_dims, filter, bias, output_dims,
                     output);
    call.take_groups(*filter_dims);
    call.run();
  });
}

arm_cmsis_nn_status arm_convolve_s8(const cmsis_nn_context* /*scratch*/,
                                    const cmsis_nn_conv_params* params,
                                    const cmsis_nn_per_channel_quant_params* scaling,
                                    const cmsis_nn_dims* input_dims, const int8_t* input,
                                    const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                    const cmsis_nn_dims* /*bias_dims*/, const int32_t* bias,
                                    const cmsis_nn_dims* upscale_dims,
                                    const cmsis_nn_dims* output_dims, int8_t* output) {
  return guarded(__func__, [&] {
    Convolution call(8, params, scaling, input_dims, input, filter_dims, filter, bias, output_dims,
                     output);
    call.take_groups(*filter_dims);
    call.take_upscaling(upscale_dims);
    call.run();
  });
}

arm_cmsis_nn_status arm_convolve_s16(const cmsis_nn_context* /*scratch*/,
                                     const cmsis_nn_conv_params* params,
                                     const cmsis_nn_per_channel_quant_params* scaling,
                                     const cmsis_nn_dims* input_dims, const int16_t* input,
                                     const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                     const cmsis_nn_dims* /*bias_dims*/,
                                     const cmsis_nn_bias_data* bias,
                                     const cmsis_nn_dims* output_dims, int16_t* output) {
  return guarded(__func__, [&] {
    const bool is_narrow = bias != nullptr && bias->is_int32_bias;
    Convolution call(8, params, scaling, input_dims, input, filter_dims, filter,
                     bias != nullptr ? bias->data : nullptr, output_dims, output);
    call.take_bias_bits(is_narrow ? 32 : 64);
    call.run();
  });
}

arm_cmsis_nn_status arm_convolve_wrapper_s16(const cmsis_nn_context* scratch,
                                             const cmsis_nn_conv_params* params,
                                             const cmsis_nn_per_channel_quant_params* scaling,
                                             const cmsis_nn_dims* input_dims, const int16_t* input,
                                             const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                             const cmsis_nn_dims* bias_dims,
                                             const cmsis_nn_bias_data* bias,
                                             const cmsis_nn_dims* output_dims, int16_t* output) {
  return arm_convolve_s16(scratch, params, scaling, input_dims, input, filter_dims, filter,
                          bias_dims, bias, output_dims, output);
}

arm_cmsis_nn_status arm_convolve_even_s4(const cmsis_nn_context* /*scratch*/,
                                         const cmsis_nn_conv_params* params,
                                         const cmsis_nn_per_channel_quant_params* scaling,
                                         const cmsis_nn_dims* input_dims, const int8_t* input,
                                         const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                         const cmsis_nn_dims* /*bias_dims*/, const int32_t* bias,
                                         const cmsis_nn_dims* output_dims, int8_t* output) {
  return guarded(__func__, [&] {
    Convolution call(4, params, scaling, input_dims, input, filter_dims, filter, bias, output_dims,
                     output);
    call.expect_even_depth();
    call.run();
  });
}

arm_cmsis_nn_status arm_convolve_1x1_s4(const cmsis_nn_context* /*scratch*/,
                                        const cmsis_nn_conv_params* params,
                                        const cmsis_nn_per_channel_quant_params* scaling,
                                        const cmsis_nn_dims* input_dims, const int8_t* input,
                                        const cmsis_nn_dims* /*filter_dims*/, const int8_t* filter,
                                        const cmsis_nn_dims* /*bias_dims*/, const int32_t* bias,
                                        const cmsis_nn_dims* output_dims, int8_t* output) {
  return guarded(__func__, [&] {
    Convolution call(4, params, scaling, input_dims, input, &kOneTap, filter, bias, output_dims,
                     output);
    call.expect_no_padding();
    call.run();
  });
}

arm_cmsis_nn_status arm_convolve_1x1_s4_fast(
    const cmsis_nn_context* /*scratch*/, const cmsis_nn_conv_params* params,
    const cmsis_nn_per_channel_quant_params* scaling, const cmsis_nn_dims* input_dims,
    const int8_t* input, const cmsis_nn_dims* /*filter_dims*/, const int8_t* filter,
    const cmsis_nn_dims* /*bias_dims*/, const int32_t* bias, const cmsis_nn_dims* output_dims,
    int8_t* output) {
  return guarded(__func__, [&] {
    Convolution call(4, params, scaling, input_dims, input, &kOneTap, filter, bias, output_dims,
                     output);
    call.expect_no_padding();
    call.keep_image_size();
    call.run();
  });
}

arm_cmsis_nn_status arm_convolve_1x1_s8(const cmsis_nn_context* /*scratch*/,
                                        const cmsis_nn_conv_params* params,
                                        const cmsis_nn_per_channel_quant_params* scaling,
                                        const cmsis_nn_dims* input_dims, const int8_t* input,
                                        const cmsis_nn_dims* /*filter_dims*/, const int8_t* filter,
                                        const cmsis_nn_dims* /*bias_dims*/, const int32_t* bias,
                                        const cmsis_nn_dims* output_dims, int8_t* output) {
  return guarded(__func__, [&] {
    Convolution call(8, params, scaling, input_dims, input, &kOneTap, filter, bias, output_dims,
                     output);
    call.expect_no_padding();
    call.run();
  });
}

arm_cmsis_nn_status arm_convolve_1x1_s8_fast(
    const cmsis_nn_context* /*scratch*/, const cmsis_nn_conv_params* params,
    const cmsis_nn_per_channel_quant_params* scaling, const cmsis_nn_dims* input_dims,
    const int8_t* input, const cmsis_nn_dims* /*filter_dims*/, const int8_t* filter,
    const cmsis_nn_dims* /*bias_dims*/, const int32_t* bias, const cmsis_nn_dims* output_dims,
    int8_t* output) {
  return guarded(__func__, [&] {
    Convolution call(8, params, scaling, input_dims, input, &kOneTap, filter, bias, output_dims,
                     output);
    call.expect_no_padding();
    call.keep_image_size();
    call.run();
  });
}

arm_cmsis_nn_status arm_convolve_1_x_n_s4(const cmsis_nn_context* /*scratch*/,
                                          const cmsis_nn_conv_params* params,
                                          const cmsis_nn_per_channel_quant_params* scaling,
                                          const cmsis_nn_dims* input_dims, const int8_t* input,
                                          const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                          const cmsis_nn_dims* /*bias_dims*/, const int32_t* bias,
                                          const cmsis_nn_dims* output_dims, int8_t* output) {
  return guarded(__func__, [&] {
    Convolution call(4, params, scaling, input_dims, input, filter_dims, filter, bias, output_dims,
                     output);
    call.expect_one_row();
    call.run();
  });
}

arm_cmsis_nn_status arm_convolve_1_x_n_s8(const cmsis_nn_context* /*scratch*/,
                                          const cmsis_nn_conv_params* params,
                                          const cmsis_nn_per_channel_quant_params* scaling,
                                          const cmsis_nn_dims* input_dims, const int8_t* input,
                                          const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                          const cmsis_nn_dims* /*bias_dims*/, const int32_t* bias,
                                          const cmsis_nn_dims* output_dims, int8_t* output) {
  return guarded(__func__, [&] {
    Convolution call(8, params, scaling, input_dims, input, filter_dims, filter, bias, output_dims,
                     output);
    call.expect_one_row();
    call.take_groups(*filter_dims);
    call.run();
  });
}

arm_cmsis_nn_status arm_depthwise_conv_s4(const cmsis_nn_context* /*scratch*/,
                                          const cmsis_nn_dw_conv_params* params,
                                          const cmsis_nn_per_channel_quant_params* scaling,
                                          const cmsis_nn_dims* input_dims, const int8_t* input,
                                          const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                          const cmsis_nn_dims* /*bias_dims*/, const int32_t* bias,
                                          const cmsis_nn_dims* output_dims, int8_t* output) {
  return guarded(__func__, [&] {
    Convolution call(4, params, scaling, input_dims, input, filter_dims, filter, bias, output_dims,
                     output);
    call.take_multiplier(params->ch_mult);
    call.run();
  });
}

arm_cmsis_nn_status arm_depthwise_conv_wrapper_s4(
    const cmsis_nn_context* scratch, const cmsis_nn_dw_conv_params* params,
    const cmsis_nn_per_channel_quant_params* scaling, const cmsis_nn_dims* input_dims,
    const int8_t* input, const cmsis_nn_dims* filter_dims, const int8_t* filter,
    const cmsis_nn_dims* bias_dims, const int32_t* bias, const cmsis_nn_dims* output_dims,
    int8_t* output) {
  return arm_depthwise_conv_s4(scratch, params, scaling, input_dims, input, filter_dims, filter,
                               bias_dims, bias, output_dims, output);
}

arm_cmsis_nn_status arm_depthwise_conv_s8(const cmsis_nn_context* /*scratch*/,
                                          const cmsis_nn_dw_conv_params* params,
                                          const cmsis_nn_per_channel_quant_params* scaling,
                                          const cmsis_nn_dims* input_dims, const int8_t* input,
                                          const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                          const cmsis_nn_dims* /*bias_dims*/, const int32_t* bias,
                                          const cmsis_nn_dims* output_dims, int8_t* output) {
  return guarded(__func__, [&] {
    Convolution call(8, params, scaling, input_dims, input, filter_dims, filter, bias, output_dims,
                     output);
    call.take_multiplier(params->ch_mult);
    call.run();
  });
}

arm_cmsis_nn_status arm_depthwise_conv_wrapper_s8(
    const cmsis_nn_context* scratch, const cmsis_nn_dw_conv_params* params,
    const cmsis_nn_per_channel_quant_params* scaling, const cmsis_nn_dims* input_dims,
    const int8_t* input, const cmsis_nn_dims* filter_dims, const int8_t* filter,
    const cmsis_nn_dims* bias_dims, const int32_t* bias, const cmsis_nn_dims* output_dims,
    int8_t* output) {
  return arm_depthwise_conv_s8(scratch, params, scaling, input_dims, input, filter_dims, filter,
                               bias_dims, bias, output_dims, output);
}

arm_cmsis_nn_status arm_depthwise_conv_s16(const cmsis_nn_context* /*scratch*/,
                                           const cmsis_nn_dw_conv_params* params,
                                           const cmsis_nn_per_channel_quant_params* scaling,
                                           const cmsis_nn_dims* input_dims, const int16_t* input,
                                           const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                           const cmsis_nn_dims* /*bias_dims*/, const int64_t* bias,
                                           const cmsis_nn_dims* output_dims, int16_t* output) {
  return guarded(__func__, [&] {
    Convolution call(8, params, scaling, input_dims, input, filter_dims, filter, bias, output_dims,
                     output);
    call.take_multiplier(params->ch_mult);
    call.run();
  });
}

arm_cmsis_nn_status arm_depthwise_conv_wrapper_s16(
    const cmsis_nn_context* scratch, const cmsis_nn_dw_conv_params* params,
    const cmsis_nn_per_channel_quant_params* scaling, const cmsis_nn_dims* input_dims,
    const int16_t* input, const cmsis_nn_dims* filter_dims, const int8_t* filter,
    const cmsis_nn_dims* bias_dims, const int64_t* bias, const cmsis_nn_dims* output_dims,
    int16_t* output) {
  return arm_depthwise_conv_s16(scratch, params, scaling, input_dims, input, filter_dims, filter,
                                bias_dims, bias, output_dims, output);
}

arm_cmsis_nn_status arm_depthwise_conv_s8_opt(
    const cmsis_nn_context* /*scratch*/, const cmsis_nn_dw_conv_params* params,
    const cmsis_nn_per_channel_quant_params* scaling, const cmsis_nn_dims* input_dims,
    const int8_t* input, const cmsis_nn_dims* filter_dims, const int8_t* filter,
    const cmsis_nn_dims* /*bias_dims*/, const int32_t* bias, const cmsis_nn_dims* output_dims,
    int8_t* output) {
  return guarded(__func__, [&] {
    Convolution call(8, params, scaling, input_dims, input, filter_dims, filter, bias, output_dims,
                     output);
    call.expect_equal_channels();
    call.run();
  });
}

arm_cmsis_nn_status arm_depthwise_conv_fast_s16(
    const cmsis_nn_context* /*scratch*/, const cmsis_nn_dw_conv_params* params,
    const cmsis_nn_per_channel_quant_params* scaling, const cmsis_nn_dims* input_dims,
    const int16_t* input, const cmsis_nn_dims* filter_dims, const int8_t* filter,
    const cmsis_nn_dims* /*bias_dims*/, const int64_t* bias, const cmsis_nn_dims* output_dims,
    int16_t* output) {
  return guarded(__func__, [&] {
    Convolution call(8, params, scaling, input_dims, input, filter_dims, filter, bias, output_dims,
                     output);
    call.expect_equal_channels();
    require(int64_t{filter_dims->h} * filter_dims->w < 512, "the filter must have under 512 taps");
    call.run();
  });
}

arm_cmsis_nn_status arm_depthwise_conv_s4_opt(
    const cmsis_nn_context* /*scratch*/, const cmsis_nn_dw_conv_params* params,
    const cmsis_nn_per_channel_quant_params* scaling, const cmsis_nn_dims* input_dims,
    const int8_t* input, const cmsis_nn_dims* filter_dims, const int8_t* filter,
    const cmsis_nn_dims* /*bias_dims*/, const int32_t* bias, const cmsis_nn_dims* output_dims,
    int8_t* output) {
  return guarded(__func__, [&] {
    Convolution call(4, params, scaling, input_dims, input, filter_dims, filter, bias, output_dims,
                     output);
    call.expect_equal_channels();
    call.make_one_dense_image();
    call.run();
  });
}

arm_cmsis_nn_status arm_depthwise_conv_3x3_s8(
    const cmsis_nn_context* /*scratch*/, const cmsis_nn_dw_conv_params* params,
    const cmsis_nn_per_channel_quant_params* scaling, const cmsis_nn_dims* input_dims,
    const int8_t* input, const cmsis_nn_dims* filter_dims, const int8_t* filter,
    const cmsis_nn_dims* /*bias_dims*/, const int32_t* bias, const cmsis_nn_dims* output_dims,
    int8_t* output) {
  return guarded(__func__, [&] {
    Convolution call(8, params, scaling, input_dims, input, filter_dims, filter, bias, output_dims,
                     output);
    call.expect_equal_channels();
    require(filter_dims->h == 3 && filter_dims->w == 3 && params->padding.w <= 1,
            "the filter must be 3x3, with at most one column of padding");
    call.make_one_dense_image();
    call.run();
  });
}

arm_cmsis_nn_status arm_transpose_conv_s8(const cmsis_nn_context* /*scratch*/,
                                          const cmsis_nn_context* /*more_scratch*/,
                                          const cmsis_nn_transpose_conv_params* params,
                                          const cmsis_nn_per_channel_quant_params* scaling,
                                          const cmsis_nn_dims* input_dims, const int8_t* input,
                                          const cmsis_nn_dims* filter_dims, const int8_t* filter,
                                          const cmsis_nn_dims* /*bias_dims*/, const int32_t* bias,
                                          const cmsis_nn_dims* output_dims, int8_t* output) {
  return guarded(__func__, [&] {
    Convolution(8, params, scaling, input_dims, input, filter_dims, filter, bias, output_dims,
                output)
        .run();
  });
}

arm_cmsis_nn_status arm_transpose_conv_wrapper_s8(
    const cmsis_nn_context* scratch, const cmsis_nn_context* more_scratch,
    const cmsis_nn_transpose_conv_params* params, const cmsis_nn_per_channel_quant_params* scaling,
    const cmsis_nn_dims* input_dims, const int8_t* input, const cmsis_nn_dims* filter_dims,
    const int8_t* filter, const cmsis_nn_dims* bias_dims, const int32_t* bias,
    const cmsis_nn_dims* output_dims, int8_t* output) {
  return arm_transpose_conv_s8(scratch, more_scratch, params, scaling, input_dims, input,
                               filter_dims, filter, bias_dims, bias, output_dims, output);
}
