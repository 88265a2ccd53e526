#include "fusion/layout.h"

#include "ops/operator.h"

namespace assay::fusion {
namespace {

// The first element of a slice that is one run of memory.
std::optional<int64_t> start_of_run(const Shape& whole, const Shape& part,
                                    const ops::Operand& start) {
  int64_t offset = 0;
  bool has_rows = false;
  for (int64_t axis = 0; axis < std::ssize(whole); ++axis) {
    if (has_rows && part[axis] != whole[axis]) return std::nullopt;
    has_rows |= part[axis] != 1;
    offset = offset * whole[axis] + start.integer(axis);
  }
  return offset;
}

}  // namespace

std::optional<size_t> match_view(const Cover& cover, int index) {
  const graph::Node& node = cover.node(index);
  if (ops::has_trait(node.op, ops::kKeepsBytes)) return 0;
  if (node.op != Op::kSlice) return std::nullopt;
  const graph::TensorType& whole = cover.type(node.inputs[0]);
  const std::optional<int64_t> first =
      start_of_run(whole.shape, cover.type(node.outputs[0]).shape, cover.operand(node.inputs[1]));
  if (!first || whole.block_scaled) return std::nullopt;
  return *first * size_of(whole.dtype);
}

SlicedConcat match_sliced_concat(const Cover& cover, int index) {
  SlicedConcat concat{cover.alone(index)};
  for (graph::ValueId& input : concat.group.inputs) {
    const int slice = concat.slices.emplace_back(cover.fusable_producer(input, Op::kSlice));
    if (slice == graph::kNone) continue;
    concat.group.nodes.push_back(slice);
    input = cover.node(slice).inputs[0];
  }
  return concat;
}

}  // namespace assay::fusion
