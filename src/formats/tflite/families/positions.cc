// Operators that find, rank or mark positions. TFLite Micro has none of them.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/sizes.h"
#include "formats/tflite/builtins.h"
#include "formats/tflite/scope.h"
#include "graph/elements.h"
#include "graph/fit.h"

namespace assay::formats::tflite {
namespace {

Expr counting(const LayerLowering& layer, int64_t count) {
  layer.check_size({count});
  std::vector<int32_t> values(count);
  std::iota(values.begin(), values.end(), 0);
  return ops::constant(layer.builder(), DType::kInt32, std::move(values));
}

void lower_real_range(const LayerLowering& layer) {
  const auto scalar = [&](size_t input) {
    expect(layer.input(input).value.size() == 1 && layer.input(input).dtype() == DType::kFloat32,
           "its input {} must be one float32", input);
    return graph::load<float>(layer.values(input).data(), 0);
  };
  const float start = scalar(0), limit = scalar(1), step = scalar(2);
  const float steps = (limit - start) / step;
  expect(steps >= 0 && steps < 0x1p40F, "steps of {} do not lead from {} to {}", step, start,
         limit);
  const auto count = static_cast<int64_t>(std::ceil(steps));
  layer.check_size({count});
  // Each value is rounded before the next step is added.
  std::vector<float> values(count, start);
  for (int64_t i = 1; i < count; ++i) values[i] = values[i - 1] + step;
  layer.set_output(ops::constant(layer.builder(), DType::kFloat32, std::move(values)));
}

void lower_range(LayerLowering& layer) {
  if (is_float(layer.input().dtype())) return lower_real_range(layer);
  const int64_t start = layer.integers(0, 1)[0], limit = layer.integers(1, 1)[0],
                step = layer.integers(2, 1)[0];
  expect(step != 0 && (limit == start || (limit > start) == (step > 0)),
         "steps of {} do not lead from {} to {}", step, start, limit);
  const int64_t count = divide_up(std::abs(limit - start), std::abs(step));
  layer.check_size({count});
  std::vector<int64_t> values(count);
  for (int64_t i = 0; i < count; ++i) values[i] = start + i * step;
  layer.set_output({layer.builder(), layer.builder().integers(layer.input().dtype(), values)});
}

void lower_where(LayerLowering& layer) {
  const Input condition = layer.input();
  const Bytes values = layer.values(0);
  const Shape shape = condition.value.shape();
  std::vector<int64_t> positions;
  int64_t count = 0;
  for (int64_t i = 0; i < condition.value.size(); ++i) {
    if (graph::load_real(condition.file_dtype(), values.data(), i) == 0) continue;
    const Shape position = graph::coordinates(shape, i);
    positions.insert(positions.end(), position.begin(), position.end());
    ++count;
  }
  ops::Builder& builder = layer.builder();
  layer.set_output({builder, builder.constant(DType::kInt64, {count, std::ssize(shape)},
                                              Bytes::owning(std::move(positions)))});
}

void lower_one_hot(LayerLowering& layer) {
  const int64_t depth = layer.integers(1, 1)[0];
  expect(depth >= 0, "the depth must not be negative, but is {}", depth);
  const Expr indices = layer.input().value.insert_axis(layer.option("axis"));
  Shape along(indices.rank(), 1);
  along[indices.axis(layer.option("axis"))] = depth;
  const Expr classes = counting(layer, depth).reshape(along).cast(indices.dtype());
  layer.set_output(select(equal(indices, classes), layer.input(2).value.reshape({}),
                          layer.input(3).value.reshape({})));
}

void lower_top_k(LayerLowering& layer) {
  expect_rank(layer.input(), 1, graph::kMaxRank);
  const Expr input = layer.input().value;
  Shape shape = input.shape();
  const Expr rows =
      input.reshape({graph::element_count({shape.begin(), shape.end() - 1}), shape.back()});
  shape.back() = layer.integers(1, 1)[0];
  const Expr positions =
      rows.apply(Op::kTopK, {}, DType::kInt32, {{attr::kOutputSize, Shape{shape.back()}}});
  layer.set_output(rows.gather(1, positions, 1).reshape(shape), 0);
  layer.set_output(positions.cast(layer.output(1).dtype()).reshape(shape), 1);
}

// It adds the stored values, whatever their zero point.
void lower_scatter_nd(LayerLowering& layer) {
  const Expr coordinates = layer.input(0).value.cast(DType::kInt32);
  const Expr updates = layer.scope().bits(layer.input_index(1));
  const Shape shape = layer.integers(2);
  layer.check_size(shape);
  const int64_t depth = coordinates.dim(-1);
  expect(depth > 0 && depth <= std::ssize(shape),
         "an index has {} coordinates, but the output has rank {}", depth, shape.size());
  const int64_t count = coordinates.size() / depth;
  const Expr rows =
      updates.reshape({count, graph::element_count({shape.begin() + depth, shape.end()})});
  const Expr sums = rows.apply(Op::kScatterAdd, {coordinates.reshape({count, depth})}, rows.dtype(),
                               {{attr::kOutputSize, Shape(shape.begin(), shape.begin() + depth)}});
  layer.scope().set_bits(layer.output_index(0), sums.reshape(shape));
}

void lower_reverse_sequence(LayerLowering& layer) {
  const Expr input = layer.input().value;
  const int batch = input.axis(layer.option("batch_dim")),
            time = input.axis(layer.option("seq_dim"));
  expect(batch != time, "seq_dim and batch_dim must differ, but both are {}", batch);
  std::vector<int64_t> order = {batch, time}, back(input.rank());
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (axis != batch && axis != time) order.push_back(axis);
  }
  for (int axis = 0; axis < input.rank(); ++axis) back[order[axis]] = axis;
  const Expr lengths = layer.input(1).value.cast(DType::kInt32).reshape({input.dim(batch), 1});
  const Expr steps = counting(layer, input.dim(time)).with_rank(2);
  const Expr sources = select(greater(lengths, steps), lengths - steps - 1, steps);
  layer.set_output(input.transpose(order).gather(1, sources, 1).transpose(back));
}

// Version 5 takes a sigma and gives the scores too.
void lower_non_max_suppression(LayerLowering& layer) {
  const bool is_soft = layer.op().name.ends_with("V5");
  ops::Builder& builder = layer.builder();
  const auto number = [&](size_t input) { return layer.input(input).value.reshape({1}).id(); };
  const std::vector<graph::ValueId> results = {builder.result(DType::kInt32),
                                               builder.result(DType::kFloat32),
                                               builder.result(DType::kInt32)};
  builder.add({Op::kNonMaxSuppression,
               {layer.input(0).value.id(), layer.input(1).value.id(), number(3), number(4),
                is_soft ? number(5) : builder.real(DType::kFloat32, 0)},
               results,
               {{attr::kMaxDetections, layer.integers(2, 1)[0]}}});
  layer.set_output({builder, results[0]}, 0);
  if (is_soft) layer.set_output({builder, results[1]}, 1);
  layer.set_output({builder, results[2]}, is_soft ? 2 : 1);
}

}  // namespace

std::vector<Builtin> position_builtins() {
  return {{"RANGE", lower_range, kAllTypes},
          {"WHERE", lower_where, kAllTypes},
          {"ONE_HOT", lower_one_hot, kAllTypes},
          {"TOPK_V2", lower_top_k, kAllTypes},
          {"SCATTER_ND", lower_scatter_nd, kAllTypes},
          {"REVERSE_SEQUENCE", lower_reverse_sequence, kAllTypes},
          {"NON_MAX_SUPPRESSION_V4", lower_non_max_suppression, kAllTypes},
          {"NON_MAX_SUPPRESSION_V5", lower_non_max_suppression, kAllTypes}};
}

}  // namespace assay::formats::tflite
