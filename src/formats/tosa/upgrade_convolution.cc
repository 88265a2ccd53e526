#include <algorithm>

#include "base/sizes.h"
#include "formats/tosa/legacy_node.h"
#include "ops/expression.h"

namespace assay::formats::tosa {
namespace {

using graph::to_string;
using graph::ValueId;

// The output has the accumulator's type, which 1.0 has only for float32 operands if it is float32.
void prepare_convolution(LegacyNode& legacy) {
  const DType input = legacy.input_type(0), weight = legacy.input_type(1);
  const DType output = legacy.output_type();
  LegacyNode::error_if(is_float(input) && (weight != input || output == DType::kBFloat16),
                       "the operator does not take these types: input {}, weight {}, output {}",
                       name_of(input), name_of(weight), name_of(output));
  if (is_float(input) && output == DType::kFloat32) {
    for (const size_t i : {0, 1})
      legacy.node.inputs[i] = legacy.builder.cast(legacy.node.inputs[i], output);
  }
  legacy.append_integer("input_zp", legacy.input_type(0));
  legacy.append_integer("weight_zp", legacy.input_type(1));
  legacy.node.attributes.set(attr::kAccType, output);
}

// Replaces the input or the weights by one pixel at their zero point. It is tiled, and not a
// constant, because the limits on a tensor's size are checked later.
void blank_out(LegacyNode& legacy, size_t operand) {
  constexpr size_t kFirstZeroPoint = 3;
  const Shape shape = legacy.input_shape(operand);
  const ops::Expr zero_point(legacy.builder, legacy.node.inputs[kFirstZeroPoint + operand]);
  legacy.node.inputs[operand] = zero_point.broadcast({shape[0], 1, 1, shape[3]}).id();
}

// A cropped output may lie wholly in a gap between two strides, where no input reaches. It is then
// that of one blank pixel, padded to the same size.
void emit_bias(LegacyNode& legacy) {
  const Shape crop = legacy.list("out_pad"), stride = legacy.list("stride");
  const Shape input = legacy.input_shape(0), weight = legacy.input_shape(1);
  blank_out(legacy, 0);
  if (is_float(legacy.input_type(1))) blank_out(legacy, 1);  // Zero times infinity is not zero.
  Shape pad(4, 0);
  for (const int axis : {1, 2}) {
    const int64_t whole = (input[axis] - 1) * stride[axis - 1] + weight[axis];
    const int64_t cropped = whole - crop[2 * axis - 2] - crop[2 * axis - 1];
    pad[2 * axis - 1] = cropped - legacy.input_shape(1)[axis];
  }
  legacy.node.attributes.set(attr::kOutPad, pad);
  legacy.emit();
}

// In 0.30 the pads of a transposed convolution crop its output, by any amount. 1.0 crops less than
// one kernel, so the rows and columns of the input that lie further out are dropped beforehand.
void emit_cropped(LegacyNode& legacy) {
  ops::Builder& builder = legacy.builder;
  const Shape crop = legacy.list("out_pad"), stride = legacy.list("stride");
  const Shape input = legacy.input_shape(0), weight = legacy.input_shape(1);
  LegacyNode::error_if(crop.size() != 4 || *std::min_element(crop.begin(), crop.end()) < 0,
                       "out_pad must have 4 entries, none negative, but is {}", to_string(crop));
  // These are errors in 1.0 too, and are reported there.
  if (input.size() != 4 || weight.size() != 4 || stride.size() != 2 || stride[0] < 1 ||
      stride[1] < 1) {
    return legacy.emit();
  }
  Shape pad(4), start(4, 0), size = input;
  for (int side = 0; side < 4; ++side) {
    const int axis = 1 + side / 2;
    const int64_t dropped =
        divide_up(std::max<int64_t>(crop[side] - weight[axis] + 1, 0), stride[axis - 1]);
    pad[side] = dropped * stride[axis - 1] - crop[side];
    size[axis] -= dropped;
    if (side % 2 == 0) start[axis] = dropped;
  }
  if (std::min(size[1], size[2]) <= 0) return emit_bias(legacy);
  if (size != input) legacy.node.inputs[0] = builder.slice(legacy.node.inputs[0], start, size);
  legacy.node.attributes.set(attr::kOutPad, pad);
  legacy.emit();
}

}  // namespace

void upgrade_convolution(LegacyNode& legacy) {
  prepare_convolution(legacy);
  legacy.emit();
}

void upgrade_transposed_convolution(LegacyNode& legacy) {
  const Shape output = legacy.builder.shape(legacy.node.outputs[0]);
  LegacyNode::error_if(legacy.list("output_shape") != output,
                       "output_shape must be the output's, {}, but is {}", to_string(output),
                       to_string(legacy.list("output_shape")));
  prepare_convolution(legacy);
  return legacy.version.at_most(30) ? emit_cropped(legacy) : legacy.emit();
}

void upgrade_fully_connected(LegacyNode& legacy) {
  ops::Builder& builder = legacy.builder;
  prepare_convolution(legacy);
  for (const size_t i : {0, 1}) {
    const Shape shape = legacy.input_shape(i);
    LegacyNode::error_if(shape.size() != 2, "the input and weight must have rank 2, but one is {}",
                         to_string(shape));
    legacy.node.inputs[i] = as_pixels(ops::Expr(builder, legacy.node.inputs[i])).id();
  }
  graph::Attributes attributes = ops::pointwise_window();
  attributes.set(attr::kAccType, legacy.output_type());
  const ValueId product =
      builder.add(Op::kConv2d, legacy.node.inputs, legacy.output_type(), std::move(attributes));
  const Shape shape = builder.shape(product);
  legacy.emit_as(Op::kReshape, {product, builder.shape_operand({shape[0], shape[3]})});
}

}  // namespace assay::formats::tosa
