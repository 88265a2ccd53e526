// Operators that take, or replace, parts of a tensor.
#include <algorithm>
#include <numeric>

#include "base/sizes.h"
#include "formats/tflite/builtins.h"
#include "formats/tflite/scaling.h"

namespace assay::formats::tflite {
namespace {

using graph::element_count;

Expr progression(const LayerLowering& layer, int64_t first, int64_t step, int64_t count) {
  layer.check_size({count});
  std::vector<int32_t> values(count);
  for (int64_t i = 0; i < count; ++i) values[i] = static_cast<int32_t>(first + i * step);
  return ops::constant(layer.builder(), DType::kInt32, std::move(values));
}

Expr indices_in(const LayerLowering& layer, size_t input) {
  return layer.input(input).value.cast(DType::kInt32);
}

void split_into(const LayerLowering& layer, const Expr& input, int64_t axis, const Shape& sizes) {
  const int64_t total = std::accumulate(sizes.begin(), sizes.end(), int64_t{0}, checked_add);
  expect(total == input.dim(axis), "an axis of {} cannot be split into {}", input.dim(axis),
         graph::to_string(sizes));
  int64_t start = 0;
  for (size_t i = 0; i < sizes.size(); start += sizes[i++])
    layer.set_output(input.slice(axis, start, sizes[i]), i);
}

void lower_split(LayerLowering& layer) {
  const Expr input = layer.input(1).value;
  const int64_t axis = layer.integers(0, 1)[0],
                count = std::max<int64_t>(std::ssize(layer.op().outputs), 1);
  split_into(layer, input, axis, Shape(count, input.dim(axis) / count));
}

void lower_split_v(LayerLowering& layer) {
  const Expr input = layer.input().value;
  const int64_t axis = layer.integers(2, 1)[0];
  Shape sizes = layer.integers(1, std::ssize(layer.op().outputs));
  const auto open = std::find(sizes.begin(), sizes.end(), kUnknownDimension);
  if (open != sizes.end())
    *open = input.dim(axis) - std::accumulate(sizes.begin(), sizes.end(), int64_t{1}, checked_add);
  split_into(layer, input, axis, sizes);
}

void lower_unpack(LayerLowering& layer) {
  const Expr input = layer.input().value;
  const int axis = input.axis(layer.option("axis"));
  Shape shape = input.shape();
  shape.erase(shape.begin() + axis);
  for (int64_t i = 0; i < input.dim(axis); ++i)
    layer.set_output(input.slice(axis, i, 1).reshape(shape), i);
}

void lower_slice(LayerLowering& layer) {
  Expr value = layer.input().value;
  const int rank = value.rank();
  const Shape& declared = layer.output().tensor().shape;
  Shape size = layer.takes_declared_shape(2) ? declared : layer.integers(2, rank);
  if (layer.is_known(1) || (graph::has_unknown_dimension(size) && !layer.takes_declared_shape(1))) {
    const Shape start = layer.integers(1, rank);
    for (int axis = 0; axis < std::ssize(size); ++axis) {
      if (size[axis] == kUnknownDimension) size[axis] = value.dim(axis) - start[axis];
    }
    return layer.set_output(value.slice(start, size));
  }
  expect(std::ssize(size) == rank &&
             (std::ssize(declared) == rank || !graph::has_unknown_dimension(size)),
         "the output must have rank {}, but has {}", rank, declared.size());
  for (int axis = 0; axis < rank; ++axis) {
    const int64_t count = size[axis] == kUnknownDimension ? declared[axis] : size[axis];
    if (count == value.dim(axis)) continue;
    value = value.gather(axis,
                         indices_in(layer, 1).slice(0, axis, 1) + progression(layer, 0, 1, count));
  }
  layer.set_output(value);
}

struct Stride {
  int64_t first;
  int64_t step;
  int64_t count;
};

// The entries of a STRIDED_SLICE, each of which stands for an axis, a new axis or an ellipsis.
class StrideList {
 public:
  explicit StrideList(const LayerLowering& layer)
      : layer_(layer),
        begin_(layer.integers(1)),
        end_(layer.integers(2, size())),
        steps_(layer.integers(3, size())) {
    expect(size() <= graph::kMaxRank, "it must slice at most {} axes, but slices {}",
           graph::kMaxRank, size());
  }

  int64_t size() const { return std::ssize(begin_); }
  bool has(std::string_view mask, int64_t entry) const {
    return (layer_.option(mask) >> entry & 1) != 0;
  }

  /// The axes of the input that the entries after `entry` take.
  int64_t axes_after(int64_t entry) const {
    int64_t axes = 0;
    while (++entry < size()) axes += has("new_axis_mask", entry) ? 0 : 1;
    return axes;
  }

  Stride along(int64_t entry, int64_t length) const {
    const int64_t step = steps_[entry];
    expect(step != 0, "a stride must not be 0");
    const int64_t head = step > 0 ? 0 : length - 1, tail = step > 0 ? length : -1;
    const auto resolve = [&](int64_t position) {
      return std::clamp(position < 0 ? position + length : position, std::min(head, tail),
                        std::max(head, tail));
    };
    const int64_t first = has("begin_mask", entry) ? head : resolve(begin_[entry]);
    if (has("shrink_axis_mask", entry)) {
      if (step < 0)
        layer_.warn(
            "both oracles leave the output unwritten if an axis that is dropped has a negative "
            "stride, so Assay gives the element at its start");
      return {first, 1, 1};
    }
    const int64_t end = has("end_mask", entry)
                            ? tail
                            : resolve(end_[entry] + (layer_.option("offset") != 0 ? first : 0));
    if (layer_.oracle() == Oracle::kLitert && layer_.option("offset") != 0 &&
        end - first != end_[entry])
      layer_.warn(
          "LiteRT sizes a slice by its offset even where that passes the input's end, and Assay "
          "cuts it off there");
    const int64_t distance = step > 0 ? end - first : first - end;
    return distance > 0 ? Stride{first, step, divide_up(distance, std::abs(step))}
                        : Stride{0, 1, 0};
  }

 private:
  const LayerLowering& layer_;
  Shape begin_;
  Shape end_;
  Shape steps_;
};

void lower_strided_slice(LayerLowering& layer) {
  Expr value = layer.input().value;
  const Shape whole = value.shape();
  if (value.rank() > 4 || layer.option("ellipsis_mask") != 0 ||
      layer.option("new_axis_mask") != 0) {
    layer.refused_by(Oracle::kTflm, "a rank above 4, an ellipsis or a new axis");
  }
  const StrideList list(layer);
  Shape start(whole.size(), 0), size = whole, shape;
  int axis = 0;
  for (int64_t entry = 0; entry < list.size(); ++entry) {
    if (list.has("ellipsis_mask", entry)) {
      while (axis < value.rank() - list.axes_after(entry)) shape.push_back(whole[axis++]);
    } else if (list.has("new_axis_mask", entry)) {
      shape.push_back(1);
    } else {
      const Stride stride = list.along(entry, value.dim(axis));
      const bool is_dense = stride.step == 1 || stride.count == 1;
      if (!is_dense)
        value = value.gather(axis, progression(layer, stride.first, stride.step, stride.count));
      start[axis] = is_dense ? stride.first : 0;
      size[axis++] = stride.count;
      if (!list.has("shrink_axis_mask", entry)) shape.push_back(stride.count);
    }
  }
  shape.insert(shape.end(), whole.begin() + axis, whole.end());
  layer.set_output(value.slice(start, size).reshape(shape));
}

void lower_gather(LayerLowering& layer) {
  const Expr values = layer.input().value, indices = indices_in(layer, 1);
  const int axis = values.axis(layer.option("axis"));
  const int64_t stated = layer.option("batch_dims"),
                batch_axes = stated < 0 ? stated + indices.rank() : stated;
  expect(batch_axes >= 0 && batch_axes <= std::min(axis, indices.rank()),
         "batch_dims must be at most the axis and the indices' rank, {} and {}, but is {}", axis,
         indices.rank(), stated);
  layer.set_output(values.gather(axis, indices, static_cast<int>(batch_axes)));
}

void lower_gather_nd(LayerLowering& layer) {
  const Expr values = layer.input().value, coordinates = indices_in(layer, 1);
  const int64_t depth = coordinates.dim(-1);
  expect(depth <= values.rank(), "an index has {} coordinates, but the input has rank {}", depth,
         values.rank());
  const Shape whole = values.shape();
  std::vector<int32_t> strides(depth);
  for (int64_t axis = 0; axis < depth; ++axis) {
    strides[axis] =
        static_cast<int32_t>(element_count({whole.begin() + axis + 1, whole.begin() + depth}));
  }
  Shape rows = {element_count({whole.begin(), whole.begin() + depth})},
        positions = coordinates.shape();
  rows.insert(rows.end(), whole.begin() + depth, whole.end());
  positions.pop_back();
  const Expr offsets = (coordinates * ops::constant(layer.builder(), DType::kInt32, strides))
                           .reduce(Op::kReduceSum, -1);
  layer.set_output(values.reshape(rows).gather(0, offsets.reshape(positions)));
}

void lower_embedding_lookup(LayerLowering& layer) {
  const Input table = layer.input(1);
  const Expr indices = indices_in(layer, 0);
  if (!is_float(layer.output().dtype())) return layer.set_output(table.value.gather(0, indices));
  if (!table.is_per_channel())
    return layer.set_output(dequantize(table.with(table.value.gather(0, indices))));
  layer.refused_by(Oracle::kTflm, "a scale for each row");
  layer.set_output(dequantize(table).gather(0, indices));
}

// The start is clamped so that the update fits.
void lower_dynamic_update_slice(LayerLowering& layer) {
  const Expr whole = layer.input(0).value, update = layer.input(1).value,
             start = layer.input(2).value;
  expect_rank(layer.input(1), whole.rank());
  Expr offsets = progression(layer, 0, 1, 1).reshape({});
  for (int axis = 0; axis < whole.rank(); ++axis) {
    const int64_t room = whole.dim(axis) - update.dim(axis);
    expect(room >= 0, "an update of {} does not fit into {}", graph::to_string(update.shape()),
           graph::to_string(whole.shape()));
    const Expr first =
        start.slice(0, axis, 1).clamp(0, static_cast<double>(room)).cast(DType::kInt32);
    offsets = offsets.insert_axis(-1) * static_cast<double>(whole.dim(axis)) +
              (first + progression(layer, 0, 1, update.dim(axis)));
  }
  layer.set_output(whole.reshape({1, -1, 1})
                       .apply(Op::kScatter, {offsets.reshape({1, -1}), update.reshape({1, -1, 1})},
                              whole.dtype())
                       .reshape(whole.shape()));
}

}  // namespace

std::vector<Builtin> slicing_builtins() {
  return {
      {"SPLIT", lower_split},
      {"SPLIT_V", lower_split_v},
      {"UNPACK", lower_unpack},
      {"SLICE", lower_slice},
      {"STRIDED_SLICE", lower_strided_slice},
      {"GATHER", lower_gather, "int16 int32 int64"},
      {"GATHER_ND", lower_gather_nd, "int16 int32 int64"},
      {"EMBEDDING_LOOKUP", lower_embedding_lookup},
      {"DYNAMIC_UPDATE_SLICE", lower_dynamic_update_slice},
  };
}

}  // namespace assay::formats::tflite
