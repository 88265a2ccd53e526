// SVDF: each filter reduces the input to one feature, remembers its last few, and weighs those over
// time. An output unit is the sum of `rank` filters.
#include "formats/tflite/builtins.h"
#include "formats/tflite/products.h"
#include "formats/tflite/scope.h"

namespace assay::formats::tflite {
namespace {

enum Slot { kInput, kFeatureWeights, kTimeWeights, kBias, kState };

Expr limit(const LayerLowering& layer, const Expr& features) {
  const auto& range = layer.stated().state_range;
  return range ? features.clamp((*range)[0], (*range)[1]) : features;
}

// Shifts this run's features into the state, and returns that as [batch, filters, memory].
Expr remember(const LayerLowering& layer, const Expr& features) {
  const Expr weights = layer.input(kTimeWeights).value;
  const int64_t batch = features.dim(0), filters = weights.dim(0), memory = weights.dim(1);
  const int index = layer.input_index(kState);
  const Expr old =
      layer.scope().read_state(index, {batch, filters * memory}).reshape({batch, filters, memory});
  const Expr newest = features.reshape({batch, filters, 1});
  const Expr state =
      memory > 1 ? ops::concatenate({old.slice(2, 1, memory - 1), newest}, 2) : newest;
  layer.scope().write_state(index, state);
  return state;
}

Expr sum_units(const LayerLowering& layer, const Expr& products) {
  const int64_t rank = layer.option("rank"), filters = products.dim(1);
  expect(rank > 0 && filters % rank == 0, "rank must divide the {} filters, but is {}", filters,
         rank);
  const Shape shape = {products.dim(0), filters / rank};
  const Expr sums = products.reshape({shape[0], shape[1], rank * products.dim(2)})
                        .reduce(Op::kReduceSum, 2)
                        .reshape(shape);
  return layer.has_input(kBias) ? sums + layer.input(kBias).value : sums;
}

void lower_integer(LayerLowering& layer, const Input& input, const Input& weights,
                   const Input& time) {
  const Encoding state(layer.scope().tensor(layer.input_index(kState))), output = layer.output();
  if (state.dtype() == DType::kInt8 || layer.activation() != Activation::kRelu) {
    layer.refused_by(Oracle::kLitert, "int8 state, or integers without RELU");
  }
  const Precision f = layer.precision();
  const Multipliers multipliers =
      multipliers_of(layer, {f(f(double{input.scale()} * weights.scale()) / state.scale()),
                             f(f(double{state.scale()} * time.scale()) / output.scale())});
  const bool wraps = layer.has(Quirk::kWrapsState);
  const Expr sums = accumulate({}, input.with(as_pixels(input.value)), as_pixels(weights.value));
  Expr features =
      rescale(sums, {multipliers[0]}, layer.rounding(), wraps ? DType::kInt16 : state.dtype());
  features = limit(layer, features).cast(state.dtype());
  // TFLite Micro adds the zero point after saturating, so that the sum may wrap.
  const int64_t zero_point = layer.oracle() == Oracle::kTflm && !wraps ? state.zero_point() : 0;
  if (zero_point != 0)
    features = (features.cast(DType::kInt32) + static_cast<double>(zero_point)).cast(state.dtype());
  const Expr memory =
      remember(layer, features).cast(DType::kInt32) - static_cast<double>(zero_point);
  const Expr result = rescale(sum_units(layer, memory * time.value.cast(DType::kInt32)),
                              {multipliers[1]}, layer.rounding(), output);
  if (activation_clamps(layer)) layer.follows_fault("ignores the activation of integers");
  layer.set_output(clamp(result, layer.stated().output_range.value_or(output.range())));
}

void lower_svdf(LayerLowering& layer) {
  const Input input = layer.input(kInput), weights = layer.input(kFeatureWeights),
              time = layer.input(kTimeWeights);
  for (const Input& matrix : {input, weights, time}) expect_rank(matrix, 2);
  if (!is_float(input.dtype())) return lower_integer(layer, input, weights, time);
  choose_product_oracle(layer, input, weights);
  const Expr memory = remember(layer, limit(layer, float_dense(layer, input, weights)));
  layer.set_output(
      activate(layer.activation(), layer, sum_units(layer, memory * real_weights(time))));
}

}  // namespace

std::vector<Builtin> svdf_builtins() { return {{"SVDF", lower_svdf}}; }

}  // namespace assay::formats::tflite
