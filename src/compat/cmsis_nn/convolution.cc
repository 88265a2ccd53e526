#include "compat/cmsis_nn/convolution.h"

#include <algorithm>

namespace assay::cmsis_nn {
namespace {

using Kind = Convolution::Kind;
graph::Graph lower_convolution(const Convolution::Numbers& layer, Constants constants) {
  const Shape output = shape_of(layer.output, "the output");
  const int64_t channels = output[3];
  require(layer.input.c % layer.depth == 0 && channels % (layer.input.c / layer.depth) == 0,
          "groups of {} do not divide {} input and {} output channels", layer.depth, layer.input.c,
          channels);
  require(layer.padding.h >= 0 && layer.padding.w >= 0, "padding must not be negative");
  Shape filter = {channels, layer.filter.h, layer.filter.w, layer.depth};
  if (layer.kind == Kind::kDepthwise) filter = {1, layer.filter.h, layer.filter.w, channels};

  ModelBuilder model;
  const int input =
      add_input(model, layer.finish.bits, shape_of(layer.input, "the input"), layer.input_offset);
  const int weights = add_constant(model, constants[kFilter], layer.weight_bits, filter);
  // The type of an int16 layer's bias decides its rounding, even where that is absent.
  const int bias = constants[kBias].empty()
                       ? model.constant(Tensor(type_of(layer.bias_bits), {channels}))
                       : add_constant(model, constants[kBias], layer.bias_bits, {channels});
  OperatorEntry op{layer.kind == Kind::kDense ? "CONV_2D" : "DEPTHWISE_CONV_2D",
                   {input, weights, bias}};
  if (layer.kind == Kind::kTransposed)
    op = {"TRANSPOSE_CONV", {model.integers(output, {4}), weights, input, bias}};
  op.options = {{"stride_h", int64_t{layer.stride.h}},
                {"stride_w", int64_t{layer.stride.w}},
                {"dilation_h_factor", int64_t{layer.dilation.h}},
                {"dilation_w_factor", int64_t{layer.dilation.w}}};
  op.stated = {.multipliers = multipliers_of(constants[kMultipliers], constants[kShifts]),
               .padding = {{layer.padding.h, layer.padding.w}}};
  return finish_with(model, std::move(op), layer.finish, output);
}

}  // namespace

void Convolution::take_multiplier(int32_t multiplier) {
  const int64_t channels = count_of("the output", {numbers_.input.c, multiplier});
  // The int16 function does not read the output's channels.
  require(numbers_.finish.bits == 16 || channels == numbers_.output.c,
          "{} channels times ch_mult {} are not the output's {}", numbers_.input.c, multiplier,
          numbers_.output.c);
  numbers_.output.c = static_cast<int32_t>(channels);
}

void Convolution::take_upscaling(const cmsis_nn_dims* upscale) {
  if (upscale == nullptr || (upscale->h != 2 && upscale->w != 2) || numbers_.input.n == 0) return;
  const int64_t down = upscale->h == 2 ? 2 : 1, across = upscale->w == 2 ? 2 : 1;
  const auto [n, h, w, c] = numbers_.input;
  upscaled_.assign(count_of("the input", {n, h, w, c}),
                   static_cast<int8_t>(-int64_t{numbers_.input_offset}));
  const auto* stored = static_cast<const int8_t*>(given(input_, "an input"));
  for (int64_t image = 0; image < n; ++image) {
    for (int64_t y = 0; y < h / down; ++y) {
      for (int64_t x = 0; x < w / across; ++x, stored += c) {
        std::copy_n(stored, c, &upscaled_[((image * h + y * down) * w + x * across) * c]);
      }
    }
  }
  input_ = upscaled_.data();
}

void Convolution::expect_no_padding() const {
  require(numbers_.padding.h == 0 && numbers_.padding.w == 0, "padding must be 0");
}

void Convolution::keep_image_size() {
  require(numbers_.stride.h == 1 && numbers_.stride.w == 1, "strides must be 1");
  numbers_.output.h = numbers_.input.h;
  numbers_.output.w = numbers_.input.w;
}

void Convolution::make_one_dense_image() {
  numbers_.input.n = numbers_.output.n = 1;
  numbers_.dilation = {1, 1};
}

void Convolution::expect_even_depth() const {
  const int64_t depth =
      count_of("the filter", {numbers_.filter.h, numbers_.filter.w, numbers_.depth});
  require(depth % 2 == 0, "each channel must have an even number of weights, but has {}", depth);
}

void Convolution::expect_one_row() const {
  require(numbers_.input.h == 1 && numbers_.dilation.w == 1 &&
              int64_t{numbers_.stride.w} * numbers_.input.c % 4 == 0,
          "it needs an input of one row, no dilation, and a stride times channels that 4 divides");
}

void Convolution::expect_equal_channels() const {
  require(numbers_.input.c == numbers_.output.c, "the input has {} channels, but the output {}",
          numbers_.input.c, numbers_.output.c);
}

void Convolution::run() const {
  if (numbers_.input.n == 0) return;
  const int64_t channels = numbers_.output.c;
  count_of("the input", {numbers_.input.c});
  const int64_t weights =
      count_of("the filter", {channels, numbers_.filter.h, numbers_.filter.w,
                              numbers_.kind == Kind::kDepthwise ? 1 : numbers_.depth});
  const Constant constants[] = {array(filter_, weights, numbers_.weight_bits, "the filter"),
                                optional_array(bias_, channels, numbers_.bias_bits),
                                array(scaling_.multiplier, channels, 32, "the multipliers"),
                                array(scaling_.shift, channels, 32, "the shifts")};
  Numbers layer = numbers_;
  const cmsis_nn_dims& windows = layer.kind == Kind::kTransposed ? layer.input : layer.output;
  layer.stride = steps_over(layer.stride, {windows.w, windows.h});
  layer.dilation = steps_over(layer.dilation, layer.filter);
  cmsis_nn::run<lower_convolution>(layer, constants, {{input_}, output_});
}

}  // namespace assay::cmsis_nn
