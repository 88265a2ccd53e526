#pragma once

#include <type_traits>
#include <vector>

#include "compat/cmsis_nn/operands.h"

namespace assay::cmsis_nn {

/// A call of one of the convolution functions. CMSIS-NN's functions each leave some fields unread,
/// and callers leave those unset, so this starts from what all read and takes the rest on request.
class Convolution {
 public:
  enum class Kind : int32_t { kDense, kDepthwise, kTransposed };

  struct Numbers {
    Kind kind;
    Bits weight_bits;
    Bits bias_bits;
    cmsis_nn_dims input;
    cmsis_nn_dims output;
    cmsis_nn_tile filter;
    /// The input channels of a group.
    int32_t depth;
    cmsis_nn_tile stride;
    cmsis_nn_tile padding;
    cmsis_nn_tile dilation;
    int32_t input_offset;
    Finish finish;
  };

  template <class Params, class T>
  Convolution(Bits weight_bits, const Params* params,
              const cmsis_nn_per_channel_quant_params* scaling, const cmsis_nn_dims* input_dims,
              const T* input, const cmsis_nn_dims* filter_dims, const int8_t* filter,
              const void* bias, const cmsis_nn_dims* output_dims, T* output)
      : numbers_{.kind = kKindOf<Params>,
                 .weight_bits = weight_bits,
                 .bias_bits = 4 * kBitsOf<T>,
                 .input = *given(input_dims, "input_dims"),
                 .output = {input_dims->n, given(output_dims, "output_dims")->h, output_dims->w,
                            output_dims->c},
                 .filter = {given(filter_dims, "filter_dims")->w, filter_dims->h},
                 .depth = input_dims->c,
                 .stride = given(params, "params")->stride,
                 .padding = params->padding,
                 .dilation =
                     kKindOf<Params> == Kind::kTransposed ? cmsis_nn_tile{1, 1} : params->dilation,
                 .input_offset = offset_of<T>(params->input_offset),
                 .finish = finish_of<T>(*params)},
        scaling_(*given(scaling, "scaling")),
        input_(input),
        filter_(filter),
        bias_(bias),
        output_(output) {}

  void take_groups(const cmsis_nn_dims& filter) { numbers_.depth = filter.c; }
  void take_bias_bits(Bits bits) { numbers_.bias_bits = bits; }
  void take_multiplier(int32_t multiplier);
  /// `upscale` may be null.
  void take_upscaling(const cmsis_nn_dims* upscale);

  void keep_image_size();
  void make_one_dense_image();

  void expect_no_padding() const;
  void expect_even_depth() const;
  void expect_one_row() const;
  void expect_equal_channels() const;

  void run() const;

 private:
  template <class Params>
  static constexpr Kind kKindOf =
      std::is_same_v<Params, cmsis_nn_conv_params>      ? Kind::kDense
      : std::is_same_v<Params, cmsis_nn_dw_conv_params> ? Kind::kDepthwise
                                                        : Kind::kTransposed;

  Numbers numbers_;
  cmsis_nn_per_channel_quant_params scaling_;
  const void* input_;
  const int8_t* filter_;
  const void* bias_;
  void* output_;
  std::vector<int8_t> upscaled_;
};

}  // namespace assay::cmsis_nn
