// RESIZE changed its form after 0.30, and its attributes became inputs in 1.0.
#include <cmath>

#include "base/sizes.h"
#include "formats/tosa/legacy_node.h"
#include "graph/elements.h"

namespace assay::formats::tosa {
namespace {

const std::vector<int64_t>& pair(const LegacyNode& legacy, std::string_view name) {
  const std::vector<int64_t>& values = legacy.list(name);
  LegacyNode::error_if(values.size() != 2, "{} must have 2 entries, but has {}", name,
                       values.size());
  return values;
}

void upgrade_float(LegacyNode& legacy) {
  LegacyNode::error_if(legacy.integer("shift") != 0, "shift must be 0 for floats, but is {}",
                       legacy.integer("shift"));
  for (const std::string_view name : {"stride_fp", "offset_fp"}) {
    const Bytes values = Bytes::copy_of(std::as_bytes(std::span(legacy.fields.text(name))));
    legacy.node.inputs.push_back(legacy.builder.constant(DType::kFloat32, {2}, values));
  }
  for (int axis = 0; axis < 2; ++axis) {
    const auto stride = graph::load<float>(legacy.fields.text("stride_fp").data(), axis);
    const int64_t size = legacy.input_shape()[axis + 1];
    LegacyNode::error_if(!(stride > 0 && stride <= static_cast<float>(size)),
                         "stride_fp must be positive and at most the input's size, {}, but is {}",
                         size, stride);
  }
  legacy.node.op = Op::kStridedResize;
  legacy.emit();
}

// 1.0 has the same arithmetic, but derives the output's size from a border of limited range.
void upgrade_integer(LegacyNode& legacy) {
  const int64_t shift = legacy.integer("shift");
  LegacyNode::error_if(shift < 1 || shift > 11, "shift must be 1 to 11, but is {}", shift);
  const int64_t unit = int64_t{1} << shift;
  const Shape input = legacy.input_shape();
  const Shape wanted = {input[0], pair(legacy, "output_size")[0], pair(legacy, "output_size")[1],
                        input[3]};
  Shape scale, borders, uncut = wanted;
  bool expressible = true;
  for (int axis = 0; axis < 2; ++axis) {
    const int64_t stride = pair(legacy, "stride")[axis], offset = pair(legacy, "offset")[axis];
    LegacyNode::error_if(stride <= 0 || stride >= 16 * unit, "stride must be 1 to {}, but is {}",
                         16 * unit - 1, stride);
    LegacyNode::error_if(std::abs(offset) >= 16 * unit,
                         "offset's magnitude must be below {}, but it is {}", 16 * unit, offset);
    // An output that stops too early is cut from one that goes on.
    int64_t& size = uncut[axis + 1];
    const int64_t last = (input[axis + 1] - 1) * unit - offset;
    if (size > 0) size = std::max(size, divide_down(last - 16 * unit - 1, stride) + 2);
    scale.insert(scale.end(), {unit, stride});
    borders.push_back((size - 1) * stride - last);
    expressible = expressible && offset >= -unit && borders.back() < unit && size < 16384 &&
                  unit / stride <= ops::limits_of(Level::k8K).scale;
  }
  if (!expressible) {
    legacy.append_list("stride", DType::kInt32);
    legacy.append_list("offset", DType::kInt32);
    legacy.node.op = Op::kStridedResize;
    return legacy.emit();
  }
  ops::Builder& builder = legacy.builder;
  for (const Shape& operand : {scale, legacy.list("offset"), borders}) {
    legacy.node.inputs.push_back(builder.shape_operand(operand));
  }
  if (uncut == wanted) return legacy.emit();
  take_attributes(legacy.fields, legacy.node);
  const graph::ValueId resized =
      builder.add(Op::kResize, legacy.node.inputs, legacy.output_type(), legacy.node.attributes);
  legacy.emit_as(Op::kSlice,
                 {resized, builder.shape_operand(Shape(4, 0)), builder.shape_operand(wanted)});
}

}  // namespace

void upgrade_resize(LegacyNode& legacy) {
  if (!legacy.version.at_most(30)) {
    for (const std::string_view name : {"scale", "offset", "border"}) legacy.append_shape(name);
    return legacy.emit();
  }
  LegacyNode::error_if(legacy.input_shape().size() != 4, "the input must have rank 4, but is {}",
                       graph::to_string(legacy.input_shape()));
  return is_float(legacy.input_type()) ? upgrade_float(legacy) : upgrade_integer(legacy);
}

}  // namespace assay::formats::tosa
