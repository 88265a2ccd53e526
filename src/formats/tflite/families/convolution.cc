#include <algorithm>
#include <functional>

#include "base/sizes.h"
#include "formats/tflite/builtins.h"
#include "formats/tflite/products.h"
#include "formats/tflite/window.h"

namespace assay::formats::tflite {
namespace {

Convolution sliding(Op op, const LayerLowering& layer, const Input& input, const Input& weights) {
  expect_rank(input, 4);
  expect_rank(weights, 4);
  const Window window =
      place_window(layer, input.value.shape(), {weights.value.dim(1), weights.value.dim(2)});
  return {op,
          {{attr::kPad, window.pad},
           {attr::kStride, window.stride},
           {attr::kDilation, window.dilation}},
          window.input_size};
}

// LiteRT quantizes the input symmetrically only for a plain convolution whose scales are all equal.
Expr convolve_hybrid(const Convolution& convolution, const Input& input, const Input& weights) {
  const std::vector<float>& scales = weights.tensor().quantization.scales;
  const bool uniform =
      std::adjacent_find(scales.begin(), scales.end(), std::not_equal_to()) == scales.end();
  const bool symmetric = uniform && convolution.op == Op::kConv2d;
  const bool weights_first = !symmetric && convolution.op != Op::kDepthwiseConv2d;
  return crop(accumulate_hybrid(convolution, input, weights, symmetric, weights_first),
              convolution.output_size);
}

void finish_convolution(LayerLowering& layer, const Convolution& convolution, const Input& input,
                        const Input& weights, const std::optional<Input>& bias,
                        Scaling scaling = Scaling::kFixedPoint) {
  if (scaling == Scaling::kFixedPoint) choose_product_oracle(layer, input, weights);
  if (is_float(input.dtype()) && !is_float(weights.dtype())) {
    const Expr sums = convolve_hybrid(convolution, input, weights);
    return finish(layer, bias ? sums + bias->value : sums);
  }
  // TFLite takes signed weights as symmetric.
  const int64_t weight_zero_point =
      weights.file_dtype() == DType::kUint8 ? weights.zero_point() : 0;
  const Expr result =
      weighted_sum(layer, convolution, input, weights, bias, weight_zero_point, scaling);
  layer.set_output(layer.has(Quirk::kIgnoresActivation) ? result : fuse_activation(layer, result));
}

bool has_narrow_bias(const Input& input, const std::optional<Input>& bias) {
  return input.dtype() == DType::kInt16 && bias && bias->dtype() == DType::kInt32;
}

void lower_conv(LayerLowering& layer) {
  const Input input = layer.input(0), weights = layer.input(1);
  Convolution convolution = sliding(Op::kConv2d, layer, input, weights);
  const int64_t channels = input.value.dim(3), group_inputs = weights.value.dim(3);
  expect(group_inputs > 0 && channels % group_inputs == 0,
         "the input has {} channels, but the weights are for {}", channels, group_inputs);
  if (channels != group_inputs) {
    convolution.op = Op::kGroupedConv;
    convolution.attributes.set(attr::kGroups, channels / group_inputs);
  }
  if (!layer.has_input(2)) layer.refused_by(Oracle::kLitert, "a missing bias");
  finish_convolution(layer, convolution, input, weights, layer.optional_input(2));
}

void lower_depthwise(LayerLowering& layer) {
  const Input input = layer.input(0), weights = layer.input(1);
  const std::optional<Input> bias = layer.optional_input(2);
  const Convolution convolution = sliding(Op::kDepthwiseConv2d, layer, input, weights);
  // The option depth_multiplier is often wrong, so the shapes decide.
  const Expr filters =
      weights.value.reshape({weights.value.dim(1), weights.value.dim(2), input.value.dim(3), -1});
  if (layer.option("depth_multiplier", filters.dim(3)) != filters.dim(3))
    layer.refused_by(Oracle::kTflm, "a depth_multiplier that does not fit the shapes");
  Scaling scaling = Scaling::kFixedPoint;
  const bool has_narrow_weights =
      input.dtype() == DType::kInt16 && weights.file_dtype() == DType::kInt4;
  if (has_narrow_weights || has_narrow_bias(input, bias)) {
    layer.refused_by_both(has_narrow_weights ? "int16 with int4 weights"
                                             : "int16 with an int32 bias");
    scaling = Scaling::kFloat64;
  }
  finish_convolution(layer, convolution, input, weights.with(filters), bias, scaling);
}

// It undoes the convolution that would take the output to the input.
Convolution transposed(const LayerLowering& layer, const Input& input, const Input& weights,
                       const Shape& output) {
  const std::array<int64_t, 2> kernel = {weights.value.dim(1), weights.value.dim(2)};
  const Shape stride = {layer.option("stride_h", 1), layer.option("stride_w", 1)};
  const auto& stated = layer.stated().padding;
  const bool same = static_cast<Padding>(layer.option("padding")) == Padding::kSame;
  const Shape forward = same && !stated ? place_window(layer, output, kernel).pad : Shape(4, 0);
  Shape out_pad;
  for (int axis = 0; axis < 2; ++axis) {
    const int64_t cut = stated ? (*stated)[axis] : forward[2 * axis];
    const int64_t reach =
        checked_multiply(input.value.dim(axis + 1) - 1, stride[axis]) + kernel[axis] - cut;
    // TOSA cuts off less than a kernel. Any more is cropped afterwards.
    out_pad.insert(out_pad.end(), {-cut, std::max(output[axis + 1] - reach, 1 - kernel[axis])});
  }
  return {Op::kTransposeConv2d,
          {{attr::kOutPad, out_pad}, {attr::kStride, stride}},
          {},
          {{output[1], output[2]}}};
}

void lower_transposed(LayerLowering& layer) {
  const Input weights = layer.input(1), input = layer.input(2);
  const std::optional<Input> bias = layer.optional_input(3);
  expect_rank(input, 4);
  expect_rank(weights, 4);
  const bool is_given = layer.has_input(0) && !layer.takes_declared_shape(0);
  const Shape output = is_given ? layer.integers(0) : layer.output().tensor().shape;
  expect(output.size() == 4, "the output must have rank 4, but has shape {}",
         graph::to_string(output));
  Scaling scaling = Scaling::kFixedPoint;
  if (weights.file_dtype() == DType::kInt4) {
    layer.refused_by_both("int4 weights");
    scaling = Scaling::kFloat64;
  } else if (has_narrow_bias(input, bias)) {
    layer.refused_by(Oracle::kTflm, "int16 with an int32 bias");
  }
  finish_convolution(layer, transposed(layer, input, weights, output), input, weights, bias,
                     scaling);
}

// A transposed one undoes the convolution that would take its output to its input.
void lower_conv_3d(LayerLowering& layer) {
  const bool is_transposed = layer.op().name == "CONV_3D_TRANSPOSE";
  const Input input = layer.input(is_transposed ? 2 : 0), weights = layer.input(1);
  expect_rank(input, 5);
  expect_rank(weights, 5);
  if (!is_float(input.dtype()))
    fail<UnsupportedError>("it does not take {}", name_of(input.file_dtype()));
  const Shape larger = is_transposed ? layer.integers(0, 5) : input.value.shape();
  layer.check_size(larger);
  const bool same = static_cast<Padding>(layer.option("padding")) == Padding::kSame;
  Shape pad, stride, dilation;
  for (int axis = 0; axis < 3; ++axis) {
    stride.push_back(layer.option(fmt::format("stride_{}", "dhw"[axis]), 1));
    dilation.push_back(layer.option(fmt::format("dilation_{}_factor", "dhw"[axis]), 1));
    expect(stride.back() > 0 && dilation.back() > 0,
           "a stride and a dilation must be positive, but are {} and {}", stride.back(),
           dilation.back());
    const int64_t size = larger[axis + 1],
                  extent = checked_multiply(weights.value.dim(axis) - 1, dilation.back()) + 1;
    const int64_t windows =
        divide_up(same ? size : std::max<int64_t>(size - extent + 1, 0), stride.back());
    expect(windows > 0 && (!is_transposed || windows == input.value.dim(axis + 1)),
           "a window of {} does not take an axis of {} to the other tensor's", extent, size);
    const int64_t overhang = checked_multiply(windows - 1, stride.back()) + extent - size;
    const int64_t before = std::max<int64_t>(overhang, 0) / 2;
    pad.insert(pad.end(), {before, overhang - before});
  }
  const Convolution convolution{is_transposed ? Op::kGroupedTransposeConv : Op::kGroupedConv,
                                {{attr::kPad, pad},
                                 {attr::kStride, stride},
                                 {attr::kDilation, dilation},
                                 {attr::kGroups, int64_t{1}}}};
  const Expr filters =
      weights.value.transpose(is_transposed ? Shape{3, 0, 1, 2, 4} : Shape{4, 0, 1, 2, 3});
  finish(layer,
         accumulate(convolution, input, filters, layer.optional_value(is_transposed ? 3 : 2)));
}

}  // namespace

std::vector<Builtin> convolution_builtins() {
  return {{"CONV_2D", lower_conv},
          {"DEPTHWISE_CONV_2D", lower_depthwise},
          {"TRANSPOSE_CONV", lower_transposed},
          {"CONV_3D", lower_conv_3d, kAllTypes},
          {"CONV_3D_TRANSPOSE", lower_conv_3d, kAllTypes}};
}

}  // namespace assay::formats::tflite
