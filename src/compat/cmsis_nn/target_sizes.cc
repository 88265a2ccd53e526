// The scratch memory that CMSIS-NN's own kernels need on a Cortex-M, as built by GCC.
#include <algorithm>
#include <cmath>

#include "compat/cmsis_nn/arguments.h"

namespace assay::cmsis_nn {
namespace {

// A product of several int32 may leave 64 bits. Doubles are exact for every answer that fits 32.
using Size = double;

int32_t saturated(Size bytes) {
  return static_cast<int32_t>(std::clamp<Size>(bytes, 0, INT32_MAX));
}
int32_t words(Size count) { return saturated(4 * count); }
Size round_up(Size value, Size step) { return std::ceil(value / step) * step; }

template <class Params>
struct Call {
  Params params;
  cmsis_nn_dims input;
  cmsis_nn_dims filter;
  cmsis_nn_dims output;

  Size taps() const { return static_cast<Size>(filter.h) * filter.w; }
  Size window() const { return taps() * input.c; }
  bool is_undilated() const { return params.dilation.h == 1 && params.dilation.w == 1; }
};

template <class Params>
int32_t size(Size (*formula)(const Call<Params>&), const Params* params, const cmsis_nn_dims* input,
             const cmsis_nn_dims* filter, const cmsis_nn_dims* output) {
  if (params == nullptr || input == nullptr || filter == nullptr) return 0;
  return saturated(
      formula({*params, *input, *filter, output != nullptr ? *output : cmsis_nn_dims{}}));
}

using DenseCall = Call<cmsis_nn_conv_params>;
using Depthwise = Call<cmsis_nn_dw_conv_params>;

bool is_pointwise(const DenseCall& call) {
  return call.filter.h == 1 && call.filter.w == 1 && call.params.padding.h == 0 &&
         call.params.padding.w == 0 && call.is_undilated() && call.input.c == call.filter.c;
}

bool is_one_row(const DenseCall& call) {
  return call.input.h == 1 && call.filter.h == 1 && call.params.dilation.w == 1 &&
         call.params.stride.w > 0 && int64_t{call.params.stride.w} * call.input.c % 4 == 0 &&
         call.input.c == call.filter.c;
}

// Four windows, each of whole vectors.
template <class Params>
Size windows_mve(const Call<Params>& call) {
  return 4 * round_up(call.window(), 16);
}

// Helium's kernel for one row treats the outputs that read padding apart, unless the ends overlap.
struct Ends {
  explicit Ends(const DenseCall& call) {
    const int64_t padding = call.params.padding.w, stride = call.params.stride.w;
    const auto outputs = [&](int64_t columns) {
      return columns == 0 ? 0 : std::max<int64_t>((columns + stride - 1) / stride, 1);
    };
    const int64_t odd = ((int64_t{call.output.w} - 1) * stride + call.filter.w - call.input.w) % 2;
    const int64_t right = outputs(padding + odd);
    overlap = outputs(padding) + right > call.output.w;
    columns =
        static_cast<Size>(call.filter.w + std::max(padding, (odd != 0 ? right : padding) - 1));
  }

  bool overlap;
  Size columns;
};

Size convolution_s4_dsp(const DenseCall& call) {
  return is_pointwise(call) ? 0 : 4 * call.window();
}
Size convolution_s8_dsp(const DenseCall& call) {
  return is_pointwise(call) ? 0 : 4 * round_up(call.window(), 4);
}
Size convolution_s16_dsp(const DenseCall& call) { return 4 * call.window(); }

Size convolution_s4_mve(const DenseCall& call) {
  return is_pointwise(call) || (is_one_row(call) && !Ends(call).overlap) ? 0 : windows_mve(call);
}

Size convolution_s8_mve(const DenseCall& call) {
  if (is_pointwise(call)) return 0;
  return is_one_row(call) && !Ends(call).overlap ? Ends(call).columns * call.input.c
                                                 : windows_mve(call);
}

Size convolution_s16_mve(const DenseCall& call) { return 8 * round_up(call.window(), 8); }

bool has_fast_kernel(const Depthwise& call) {
  return call.input.c == call.output.c && call.input.n == 1 && call.is_undilated();
}

bool has_fast_s16_kernel(const Depthwise& call) {
  return call.params.ch_mult == 1 && call.is_undilated() && call.taps() < 512;
}

Size depthwise_s4_dsp(const Depthwise& call) {
  return has_fast_kernel(call) ? 2 * call.window() : 0;
}

Size depthwise_s8_dsp(const Depthwise& call) {
  const bool is_3x3 = call.filter.h == 3 && call.filter.w == 3 && call.params.padding.h <= 1 &&
                      call.params.padding.w <= 1;
  return is_3x3 ? 0 : depthwise_s4_dsp(call);
}

Size depthwise_s16_dsp(const Depthwise& call) {
  return has_fast_s16_kernel(call) ? 2 * call.window() : 0;
}

constexpr Size kHeliumBlock = 4 * 124;  // Four pixels of 124 channels.

Size depthwise_s4_mve(const Depthwise& call) {
  return has_fast_kernel(call) ? kHeliumBlock * call.taps() : 0;
}

// A layer with one input channel runs as a dense one, on a transposed copy of its filter.
Size depthwise_s8_mve(const Depthwise& call) {
  if (call.input.c != 1 || call.output.c <= 1) return depthwise_s4_mve(call);
  const auto& [n, h, w, c] = call.filter;
  const DenseCall dense{{.stride = call.params.stride,
                         .padding = call.params.padding,
                         .dilation = call.params.dilation},
                        call.input,
                        {c, h, w, n},
                        call.output};
  return convolution_s8_mve(dense) + call.taps() * n * c;
}

Size depthwise_s16_mve(const Depthwise& call) {
  return has_fast_s16_kernel(call) ? 8 * call.window() + 8 : 0;
}

// CMSIS-NN takes the vertical stride for the width here, although its kernel does not.
Size transposed_mve(const Call<cmsis_nn_transpose_conv_params>& call) {
  const cmsis_nn_tile stride = call.params.stride;
  if (stride.w <= 2 && stride.h <= 2 && call.input.c > 16) return windows_mve(call);
  const Size width = (call.input.w - 1.0) * stride.w + std::max(call.filter.w, stride.h);
  return 4 * width * call.output.c * std::max(call.filter.h, stride.h);
}

}  // namespace
}  // namespace assay::cmsis_nn

using namespace assay::cmsis_nn;

int32_t arm_convolve_wrapper_s4_get_buffer_size_dsp(const cmsis_nn_conv_params* params,
                                                    const cmsis_nn_dims* input_dims,
                                                    const cmsis_nn_dims* filter_dims,
                                                    const cmsis_nn_dims* output_dims) {
  return size(convolution_s4_dsp, params, input_dims, filter_dims, output_dims);
}

int32_t arm_depthwise_conv_wrapper_s4_get_buffer_size_dsp(const cmsis_nn_dw_conv_params* params,
                                                          const cmsis_nn_dims* input_dims,
                                                          const cmsis_nn_dims* filter_dims,
                                                          const cmsis_nn_dims* output_dims) {
  return size(depthwise_s4_dsp, params, input_dims, filter_dims, output_dims);
}

int32_t arm_convolve_wrapper_s4_get_buffer_size_mve(const cmsis_nn_conv_params* params,
                                                    const cmsis_nn_dims* input_dims,
                                                    const cmsis_nn_dims* filter_dims,
                                                    const cmsis_nn_dims* output_dims) {
  return size(convolution_s4_mve, params, input_dims, filter_dims, output_dims);
}

int32_t arm_depthwise_conv_wrapper_s4_get_buffer_size_mve(const cmsis_nn_dw_conv_params* params,
                                                          const cmsis_nn_dims* input_dims,
                                                          const cmsis_nn_dims* filter_dims,
                                                          const cmsis_nn_dims* output_dims) {
  return size(depthwise_s4_mve, params, input_dims, filter_dims, output_dims);
}

int32_t arm_convolve_wrapper_s8_get_buffer_size_dsp(const cmsis_nn_conv_params* params,
                                                    const cmsis_nn_dims* input_dims,
                                                    const cmsis_nn_dims* filter_dims,
                                                    const cmsis_nn_dims* output_dims) {
  return size(convolution_s8_dsp, params, input_dims, filter_dims, output_dims);
}

int32_t arm_depthwise_conv_wrapper_s8_get_buffer_size_dsp(const cmsis_nn_dw_conv_params* params,
                                                          const cmsis_nn_dims* input_dims,
                                                          const cmsis_nn_dims* filter_dims,
                                                          const cmsis_nn_dims* output_dims) {
  return size(depthwise_s8_dsp, params, input_dims, filter_dims, output_dims);
}

int32_t arm_convolve_wrapper_s8_get_buffer_size_mve(const cmsis_nn_conv_params* params,
                                                    const cmsis_nn_dims* input_dims,
                                                    const cmsis_nn_dims* filter_dims,
                                                    const cmsis_nn_dims* output_dims) {
  return size(convolution_s8_mve, params, input_dims, filter_dims, output_dims);
}

int32_t arm_depthwise_conv_wrapper_s8_get_buffer_size_mve(const cmsis_nn_dw_conv_params* params,
                                                          const cmsis_nn_dims* input_dims,
                                                          const cmsis_nn_dims* filter_dims,
                                                          const cmsis_nn_dims* output_dims) {
  return size(depthwise_s8_mve, params, input_dims, filter_dims, output_dims);
}

int32_t arm_convolve_wrapper_s16_get_buffer_size_dsp(const cmsis_nn_conv_params* params,
                                                     const cmsis_nn_dims* input_dims,
                                                     const cmsis_nn_dims* filter_dims,
                                                     const cmsis_nn_dims* output_dims) {
  return size(convolution_s16_dsp, params, input_dims, filter_dims, output_dims);
}

int32_t arm_depthwise_conv_wrapper_s16_get_buffer_size_dsp(const cmsis_nn_dw_conv_params* params,
                                                           const cmsis_nn_dims* input_dims,
                                                           const cmsis_nn_dims* filter_dims,
                                                           const cmsis_nn_dims* output_dims) {
  return size(depthwise_s16_dsp, params, input_dims, filter_dims, output_dims);
}

int32_t arm_convolve_wrapper_s16_get_buffer_size_mve(const cmsis_nn_conv_params* params,
                                                     const cmsis_nn_dims* input_dims,
                                                     const cmsis_nn_dims* filter_dims,
                                                     const cmsis_nn_dims* output_dims) {
  return size(convolution_s16_mve, params, input_dims, filter_dims, output_dims);
}

int32_t arm_depthwise_conv_wrapper_s16_get_buffer_size_mve(const cmsis_nn_dw_conv_params* params,
                                                           const cmsis_nn_dims* input_dims,
                                                           const cmsis_nn_dims* filter_dims,
                                                           const cmsis_nn_dims* output_dims) {
  return size(depthwise_s16_mve, params, input_dims, filter_dims, output_dims);
}

int32_t arm_transpose_conv_s8_get_buffer_size_mve(const cmsis_nn_transpose_conv_params* params,
                                                  const cmsis_nn_dims* input_dims,
                                                  const cmsis_nn_dims* filter_dims,
                                                  const cmsis_nn_dims* output_dims) {
  return size(transposed_mve, params, input_dims, filter_dims, output_dims);
}

int32_t arm_fully_connected_s8_get_buffer_size_mve(const cmsis_nn_dims* filter_dims) {
  return filter_dims != nullptr ? words(filter_dims->c) : 0;
}

int32_t arm_svdf_s8_get_buffer_size_mve(const cmsis_nn_dims* filter_dims) {
  return filter_dims != nullptr ? words(filter_dims->n) : 0;
}

int32_t arm_avgpool_s8_get_buffer_size_dsp(int /*output_width*/, int channels) {
  return words(channels);
}

int32_t arm_avgpool_s16_get_buffer_size_dsp(int /*output_width*/, int channels) {
  return words(channels);
}

// Every build of CMSIS-NN needs some, and its tests assert that. This is the least of them.
int32_t arm_depthwise_conv_s4_opt_get_buffer_size(const cmsis_nn_dims* input_dims,
                                                  const cmsis_nn_dims* filter_dims) {
  if (input_dims == nullptr || filter_dims == nullptr) return 0;
  return saturated(std::min(2.0 * input_dims->c, kHeliumBlock) * filter_dims->h * filter_dims->w);
}
