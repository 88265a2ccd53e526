// Nodes whose output is a part of their input's memory.
#include "runtime/steps/selectors.h"

namespace assay::runtime {
namespace {

// A view keeps all of its source alive, so only small tensors are worth one.
constexpr size_t kMostSourceBytesForEachReader = 16 << 10;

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

std::optional<Step> select_view(const Selection& selection, int index) {
  const graph::Node& node = selection.node(index);
  const auto view_at = [&](size_t offset) {
    return Step{{index}, {node.inputs[0]}, node.outputs, nullptr, offset};
  };
  if (node.op == "RESHAPE" || node.op == "IDENTITY") return view_at(0);
  if (node.op != "SLICE") return std::nullopt;
  const graph::TensorType& whole = selection.type(node.inputs[0]);
  const size_t readers = selection.dataflow().readers(node.inputs[0]).size();
  const ops::Operand start = selection.operand(node.inputs[1]);
  if (whole.block_scaled || !start.known() ||
      whole.bytes() > readers * kMostSourceBytesForEachReader) {
    return std::nullopt;
  }
  const std::optional<int64_t> first =
      start_of_run(whole.shape, selection.type(node.outputs[0]).shape, start);
  if (!first) return std::nullopt;
  return view_at(*first * size_of(whole.dtype));
}

}  // namespace assay::runtime
