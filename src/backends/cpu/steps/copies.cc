// The operators that only move elements.
#include "backends/cpu/steps/selectors.h"
#include "fusion/layout.h"
#include "kernels/copy/gather.h"
#include "kernels/copy/strided_copy.h"

namespace assay::cpu {
namespace {

using graph::Node;
using kernels::CopyAxis;
using kernels::StridedCopy;
using Copies = std::vector<StridedCopy>;

Shape strides_of(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

// A node as copies into its output.
class Layout {
 public:
  Layout(const Selection& selection, const Node& node)
      : selection_(selection), node_(node), output_(selection.type(node.outputs[0]).shape) {}

  // Empty for any other operator.
  Copies copies() const {
    if (node_.op == Op::kConcat) return concatenate();
    if (node_.op == Op::kPad) return pad();
    if (node_.op == Op::kReverse) return {reverse()};
    if (node_.op == Op::kSlice) return {slice()};
    if (node_.op == Op::kTile) return {tile()};
    if (node_.op == Op::kTranspose) return {transpose()};
    return {};
  }

 private:
  const Shape& shape(size_t input) const { return selection_.type(node_.inputs[input]).shape; }

  std::span<const int64_t> shape_operand(size_t input) const {
    return selection_.operand(node_.inputs[input]).as<const int64_t>();
  }

  // All of an input, to the first corner of the output.
  StridedCopy whole(int input) const {
    const Shape source = strides_of(shape(input));
    const Shape target = strides_of(output_);
    StridedCopy copy{.input = input};
    for (size_t axis = 0; axis < output_.size(); ++axis) {
      copy.axes.push_back({shape(input)[axis], source[axis], target[axis]});
    }
    return copy;
  }

  Copies concatenate() const {
    const int64_t axis = node_.attributes.get(attr::kAxis);
    Copies copies;
    int64_t offset = 0;
    for (int input = 0; input < std::ssize(node_.inputs); ++input) {
      StridedCopy& copy = copies.emplace_back(whole(input));
      copy.target_offset = offset;
      offset += copy.axes[axis].extent * copy.axes[axis].target_stride;
    }
    return copies;
  }

  // Axis by axis, two slabs of padding are cut off what is left. The input goes into the rest.
  Copies pad() const {
    const std::span<const int64_t> padding = shape_operand(1);
    StridedCopy inside = whole(0);
    StridedCopy rest{.input = 2};
    for (size_t axis = 0; axis < output_.size(); ++axis) {
      rest.axes.push_back({output_[axis], 0, inside.axes[axis].target_stride});
    }
    Copies copies;
    const auto cut_off = [&](size_t axis, int64_t start, int64_t extent) {
      if (extent == 0) return;
      StridedCopy& slab = copies.emplace_back(rest);
      slab.axes[axis].extent = extent;
      slab.target_offset += start * slab.axes[axis].target_stride;
    };
    for (size_t axis = 0; axis < output_.size(); ++axis) {
      const int64_t before = padding[2 * axis];
      cut_off(axis, 0, before);
      cut_off(axis, before + shape(0)[axis], padding[2 * axis + 1]);
      rest.axes[axis].extent = shape(0)[axis];
      rest.target_offset += before * rest.axes[axis].target_stride;
    }
    inside.target_offset = rest.target_offset;
    copies.push_back(inside);
    return copies;
  }

  StridedCopy reverse() const {
    StridedCopy copy = whole(0);
    CopyAxis& axis = copy.axes[node_.attributes.get(attr::kAxis)];
    copy.source_offset = (axis.extent - 1) * axis.source_stride;
    axis.source_stride = -axis.source_stride;
    return copy;
  }

  StridedCopy slice() const {
    StridedCopy copy = whole(0);
    for (size_t axis = 0; axis < output_.size(); ++axis) {
      copy.source_offset += shape_operand(1)[axis] * copy.axes[axis].source_stride;
      copy.axes[axis].extent = output_[axis];
    }
    return copy;
  }

  StridedCopy tile() const {
    const StridedCopy once = whole(0);
    StridedCopy copy;
    for (size_t i = 0; i < output_.size(); ++i) {
      const CopyAxis& axis = once.axes[i];
      copy.axes.push_back({shape_operand(1)[i], 0, axis.extent * axis.target_stride});
      copy.axes.push_back(axis);
    }
    return copy;
  }

  StridedCopy transpose() const {
    const Shape source = strides_of(shape(0));
    StridedCopy copy = whole(0);
    for (size_t axis = 0; axis < output_.size(); ++axis) {
      copy.axes[axis].extent = output_[axis];
      copy.axes[axis].source_stride = source[node_.attributes.get(attr::kPerms)[axis]];
    }
    return copy;
  }

  const Selection& selection_;
  const Node& node_;
  const Shape& output_;
};

// Makes the copies of a CONCAT read the sources of its SLICEs.
void read_past_slices(const Selection& selection, const std::vector<int>& slices, Copies& copies) {
  for (StridedCopy& copy : copies) {
    if (slices[copy.input] == graph::kNone) continue;
    const StridedCopy slice =
        Layout(selection, selection.node(slices[copy.input])).copies().front();
    copy.source_offset = slice.source_offset;
    for (size_t axis = 0; axis < copy.axes.size(); ++axis) {
      copy.axes[axis].source_stride = slice.axes[axis].source_stride;
    }
  }
}

}  // namespace

std::optional<Step> select_strided_copy(const Selection& selection, int index) {
  const Node& node = selection.node(index);
  if (node.outputs.size() != 1) return std::nullopt;
  const graph::TensorType& output = selection.type(node.outputs[0]);
  if (output.block_scaled || output.size() == 0) return std::nullopt;
  Copies copies = Layout(selection, node).copies();
  if (copies.empty()) return std::nullopt;
  Step step{selection.alone(index)};
  if (node.op == Op::kConcat) {
    const fusion::SlicedConcat concat = fusion::match_sliced_concat(selection, index);
    read_past_slices(selection, concat.slices, copies);
    step = {concat.group};
  }
  step.kernel = kernels::make_strided_copies(copies, static_cast<int64_t>(size_of(output.dtype)));
  return step;
}

std::optional<Step> select_gather_or_scatter(const Selection& selection, int index) {
  const Node& node = selection.node(index);
  if (node.op != Op::kGather && node.op != Op::kScatter) return std::nullopt;
  const graph::TensorType& values = selection.type(node.inputs[0]);
  const graph::TensorType& indices = selection.type(node.inputs[1]);
  if (values.block_scaled || values.size() == 0 || indices.dtype != DType::kInt32)
    return std::nullopt;
  const int64_t row_bytes = values.shape[2] * static_cast<int64_t>(size_of(values.dtype));
  const kernels::Gather rows{values.shape[0], values.shape[1], indices.shape[1], row_bytes};
  if (node.op == Op::kGather) return Step{selection.alone(index), kernels::make_gather(rows)};
  Step step{selection.alone(index), kernels::make_scatter(rows)};
  step.can_work_in_place = !node.is_checked;
  return step;
}

}  // namespace assay::cpu
