#include <algorithm>

#include "ops/expression.h"
#include "passes/rules.h"

namespace assay::passes {

using graph::kNone;
using graph::Node;
using graph::ValueId;

namespace {

bool clamps_nothing(const Node& clamp, DType dtype) {
  return !is_float(dtype) && clamp.attributes.get(attr::kMinVal) <= graph::lowest_integer(dtype) &&
         clamp.attributes.get(attr::kMaxVal) >= graph::highest_integer(dtype);
}

// Whether the axes that are longer than 1 stay in their order.
bool moves_no_data(std::vector<int64_t> permutation, const Shape& input) {
  std::erase_if(permutation, [&](int64_t axis) { return input[axis] == 1; });
  return std::ranges::is_sorted(permutation);
}

}  // namespace

ValueId drop_no_op(Rewriter& rewriter, const Node& node) {
  if (node.inputs.empty()) return kNone;
  const ValueId input = node.inputs[0];
  if (node.op == Op::kClamp)
    return clamps_nothing(node, rewriter.type(input).dtype) ? input : kNone;
  const bool resizes = node.op == Op::kSlice || node.op == Op::kPad || node.op == Op::kTile ||
                       node.op == Op::kConcat;
  return resizes && rewriter.type(input) == rewriter.type(node.outputs[0]) ? input : kNone;
}

ValueId merge_slices(Rewriter& rewriter, const Node& node) {
  const Node* earlier = node.op == Op::kSlice ? rewriter.producer(node.inputs[0]) : nullptr;
  if (earlier == nullptr || earlier->op != Op::kSlice) return kNone;
  Shape start = rewriter.integers(earlier->inputs[1]);
  const Shape further = rewriter.integers(node.inputs[1]);
  for (size_t axis = 0; axis < start.size(); ++axis) start[axis] += further[axis];
  return rewriter.builder().slice(earlier->inputs[0], start,
                                  Shape(rewriter.type(node.outputs[0]).shape));
}

ValueId merge_transposes(Rewriter& rewriter, const Node& node) {
  if (node.op != Op::kTranspose) return kNone;
  ValueId input = node.inputs[0];
  std::vector<int64_t> permutation = node.attributes.get(attr::kPerms);
  if (const Node* earlier = rewriter.producer(input); earlier && earlier->op == Op::kTranspose) {
    input = earlier->inputs[0];
    for (int64_t& axis : permutation) axis = earlier->attributes.get(attr::kPerms)[axis];
  }
  if (moves_no_data(permutation, rewriter.type(input).shape)) {
    return rewriter.builder().reshape(input, Shape(rewriter.type(node.outputs[0]).shape));
  }
  return input == node.inputs[0] ? kNone : rewriter.builder().transpose(input, permutation);
}

ValueId sink_transposes(Rewriter& rewriter, const Node& node) {
  if (!rewriter.is_elementwise(node)) return kNone;
  const size_t output_bytes = size_of(rewriter.type(node.outputs[0]).dtype);
  std::vector<ValueId> inputs = node.inputs;
  std::vector<int64_t> permutation;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (rewriter.is_parameter(node, i)) continue;
    const Node* transpose = rewriter.sole_producer(inputs[i], Op::kTranspose);
    // Wider elements would cost more to transpose.
    if (transpose == nullptr || size_of(rewriter.type(inputs[i]).dtype) < output_bytes)
      return kNone;
    if (permutation.empty()) permutation = transpose->attributes.get(attr::kPerms);
    if (permutation != transpose->attributes.get(attr::kPerms)) return kNone;
    inputs[i] = transpose->inputs[0];
  }
  if (permutation.empty()) return kNone;
  // A RESCALE may call its one scale per-channel, where the last axis has one position.
  Node sunk = node;
  if (node.op == Op::kRescale) sunk.attributes.set(attr::kPerChannel, false);
  return rewriter.builder().transpose(rewriter.copy(sunk, inputs), permutation);
}

ValueId tile_matmul_operands(Rewriter& rewriter, const Node& node) {
  if (node.op != Op::kMatmul && node.op != Op::kMatmulT) return kNone;
  const Shape output = rewriter.type(node.outputs[0]).shape;
  const int64_t matrices = graph::element_count(std::span(output).first(output.size() - 2));
  std::vector<ValueId> inputs = node.inputs;
  for (size_t i = 0; i < 2; ++i) {
    const graph::TensorType type = rewriter.type(inputs[i]);
    const int64_t own = graph::element_count(std::span(type.shape).first(type.rank() - 2));
    if (own == matrices || (i == 1 && own == 1) || type.block_scaled || type.size() == 0 ||
        matrices == 0)
      continue;
    Shape shape = output;
    std::copy(type.shape.end() - 2, type.shape.end(), shape.end() - 2);
    inputs[i] = ops::Expr(rewriter.builder(), inputs[i]).broadcast(shape).id();
  }
  return inputs == node.inputs ? kNone : rewriter.copy(node, inputs);
}

}  // namespace assay::passes
