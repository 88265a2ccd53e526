// Operators that change or tell a shape, and leave the order of elements alone.
#include <algorithm>

#include "formats/tflite/builtins.h"

namespace assay::formats::tflite {
namespace {

Shape wanted_shape(const LayerLowering& layer, size_t input) {
  return layer.takes_declared_shape(input) ? layer.output().tensor().shape : layer.integers(input);
}

void lower_reshape(LayerLowering& layer) {
  const Expr input = layer.input().value;
  const bool has_shape_input = layer.has_input(1) && layer.input(1).value.rank() == 1;
  Shape shape = has_shape_input ? wanted_shape(layer, 1) : layer.list_option("new_shape");
  // Old files write a scalar's shape as [0], and some leave the shape to the output tensor.
  if (shape == Shape{0} && input.size() == 1) shape.clear();
  if (shape.empty() && !has_shape_input) shape = layer.output().tensor().shape;
  layer.set_output(input.reshape(shape));
}

void lower_squeeze(LayerLowering& layer) {
  const Expr input = layer.input().value;
  std::vector<int64_t> axes = layer.list_option("squeeze_dims");
  for (int64_t& axis : axes) axis = input.axis(axis);
  Shape shape;
  for (int axis = 0; axis < input.rank(); ++axis) {
    const bool is_dropped =
        axes.empty() ? input.dim(axis) == 1 : std::count(axes.begin(), axes.end(), axis) > 0;
    if (!is_dropped) shape.push_back(input.dim(axis));
  }
  layer.set_output(input.reshape(shape));
}

void lower_expand_dims(LayerLowering& layer) {
  const Expr input = layer.input().value;
  layer.set_output(layer.takes_declared_shape(1) ? input.reshape(wanted_shape(layer, 1))
                                                 : input.insert_axis(layer.integers(1, 1)[0]));
}

void lower_shape(LayerLowering& layer) {
  ops::Builder& builder = layer.builder();
  layer.set_output(
      {builder, builder.integers(layer.output().dtype(), layer.input().value.shape())});
}

void lower_broadcast_args(LayerLowering& layer) {
  const Expr a = layer.input(0).value, b = layer.input(1).value;
  const int64_t rank = std::max(a.size(), b.size());
  const Expr first = a.pad(0, rank - a.size(), 0, 1), second = b.pad(0, rank - b.size(), 0, 1);
  layer.set_output(select(equal(first, first.like(1)), second, first));
}

void lower_broadcast_to(LayerLowering& layer) {
  layer.set_output(layer.input().value.broadcast(wanted_shape(layer, 1)));
}

void lower_fill(LayerLowering& layer) {
  layer.set_output(layer.input(1).value.reshape({}).broadcast(wanted_shape(layer, 0)));
}

void lower_zeros_like(LayerLowering& layer) {
  const Input input = layer.input();
  if (input.zero_point() != 0 && input.file_dtype() == DType::kInt8)
    layer.follows_fault("stores 0 whatever the zero point");
  layer.set_output(input.value.like(input.file_dtype() == DType::kUint8 ? -128 : 0)
                       .broadcast(input.value.shape()));
}

// The tensor was made dense as it was read.
void lower_densify(LayerLowering& layer) { layer.set_output(layer.input().value); }

void lower_tile(LayerLowering& layer) {
  const Expr input = layer.input().value;
  layer.set_output(input.tile(layer.integers(1, input.rank())));
}

}  // namespace

std::vector<Builtin> shape_builtins() {
  return {
      {.name = "RESHAPE", .lower = lower_reshape, .tflm_takes_uint8 = true},
      {"SQUEEZE", lower_squeeze},
      {"EXPAND_DIMS", lower_expand_dims},
      {"SHAPE", lower_shape},
      {"BROADCAST_ARGS", lower_broadcast_args},
      {"BROADCAST_TO", lower_broadcast_to},
      {"FILL", lower_fill, "int16"},
      {"ZEROS_LIKE", lower_zeros_like, "", "int8"},
      {"TILE", lower_tile, kAllTypes},
      {"DENSIFY", lower_densify, kAllTypes},
  };
}

}  // namespace assay::formats::tflite
