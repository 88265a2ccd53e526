#include "fusion/strided_matrices.h"

#include <algorithm>
#include <optional>
#include <span>

namespace assay::fusion {
namespace {

using graph::kNone;
using graph::ValueId;

struct Run {
  int64_t extent;
  int64_t stride;
};

// An axis counts through its runs, the outermost first. None has an extent of 1.
using Axis = std::vector<Run>;

struct View {
  int64_t start = 0;
  std::vector<Axis> axes;
};

Axis joined(std::span<const Axis> axes) {
  Axis all;
  for (const Axis& axis : axes) {
    for (const Run run : axis) {
      if (!all.empty() && all.back().stride == run.extent * run.stride) {
        all.back() = {all.back().extent * run.extent, run.stride};
      } else if (run.extent > 1) {
        all.push_back(run);
      }
    }
  }
  return all;
}

bool reshape(View& view, const Shape& shape) {
  Axis rest = joined(view.axes);
  view.axes.assign(shape.size(), {});
  for (size_t axis = shape.size(); axis-- > 0;) {
    for (int64_t wanted = shape[axis]; wanted > 1;) {
      const Run run = rest.back();
      const int64_t taken = std::min(wanted, run.extent);
      if (wanted % taken != 0 || run.extent % taken != 0) return false;
      view.axes[axis].insert(view.axes[axis].begin(), {taken, run.stride});
      rest.back() = {run.extent / taken, run.stride * taken};
      if (taken == run.extent) rest.pop_back();
      wanted /= taken;
    }
  }
  return true;
}

// False if the node's output is no such view.
bool follow(const Cover& cover, const graph::Node& node, View& view) {
  const Shape& before = cover.type(node.inputs[0]).shape;
  const Shape& after = cover.type(node.outputs[0]).shape;
  if (node.op == Op::kReshape) return reshape(view, after);
  const std::vector<Axis> old = view.axes;
  for (size_t index = 0; index < after.size(); ++index) {
    Axis& axis = view.axes[index];
    if (node.op == Op::kTranspose) {
      axis = old[node.attributes.get(attr::kPerms)[index]];
    } else if (after[index] > before[index]) {
      axis.insert(axis.begin(), {after[index] / before[index], 0});
    } else if (after[index] < before[index]) {
      if (axis.size() > 1) return false;
      view.start += axis[0].stride * cover.operand(node.inputs[1]).integer(index);
      axis[0].extent = after[index];
      if (after[index] == 1) axis.clear();
    }
  }
  return true;
}

// `nodes` are in the order in which they run.
std::optional<StridedMatrices> through(const Cover& cover, ValueId source,
                                       std::span<const int> nodes) {
  View view{0, {{{cover.type(source).size(), 1}}}};
  reshape(view, cover.type(source).shape);
  for (const int node : nodes) {
    if (!follow(cover, cover.node(node), view)) return std::nullopt;
  }
  const std::span<const Axis> axes = view.axes;
  const Axis rows = joined(axes.last(2).first(1)), columns = joined(axes.last(1));
  if (rows.size() > 1 || columns.size() > 1) return std::nullopt;
  StridedMatrices matrices{{nodes.begin(), nodes.end()},
                           source,
                           {view.start},
                           rows.empty() ? 1 : rows[0].stride,
                           columns.empty() ? 1 : columns[0].stride};
  if (matrices.row_stride != 1 && matrices.column_stride != 1) return std::nullopt;
  for (const Run run : joined(axes.first(axes.size() - 2))) {
    std::vector<int64_t> starts;
    for (const int64_t start : matrices.starts) {
      for (int64_t i = 0; i < run.extent; ++i) starts.push_back(start + i * run.stride);
    }
    matrices.starts = std::move(starts);
  }
  return matrices;
}

int layout_producer(const Cover& cover, ValueId value) {
  for (const Op op : {Op::kReshape, Op::kSlice, Op::kTile, Op::kTranspose}) {
    if (const int node = cover.fusable_producer(value, op); node != kNone) return node;
  }
  return kNone;
}

}  // namespace

StridedMatrices match_strided_matrices(const Cover& cover, ValueId matrices) {
  constexpr size_t kMostNodes = 8;
  std::vector<int> chain;
  for (int node = layout_producer(cover, matrices); node != kNone && chain.size() < kMostNodes;
       node = layout_producer(cover, cover.node(node).inputs[0])) {
    chain.insert(chain.begin(), node);
  }
  for (std::span<const int> nodes = chain; !nodes.empty(); nodes = nodes.subspan(1)) {
    if (auto found = through(cover, cover.node(nodes[0]).inputs[0], nodes)) return *found;
  }
  return *through(cover, matrices, {});
}

}  // namespace assay::fusion
