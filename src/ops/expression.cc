#include "ops/expression.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "ops/validate.h"

namespace assay::ops {
namespace {

using graph::element_count;

graph::Attributes propagating_nan() { return {{attr::kNanMode, NanMode::kPropagate}}; }

// Adds an element-wise node, with `parameters` after the operands that broadcast.
Expr elementwise(Op op, std::vector<Expr> operands, DType dtype, graph::Attributes attributes = {},
                 const std::vector<Expr>& parameters = {}) {
  int rank = 0;
  for (const Expr& operand : operands) rank = std::max(rank, operand.rank());
  for (Expr& operand : operands) operand = operand.with_rank(rank);
  operands.insert(operands.end(), parameters.begin(), parameters.end());
  return operands[0].apply(op, {operands.begin() + 1, operands.end()}, dtype,
                           std::move(attributes));
}

Expr shape_operand(const Expr& beside, const Shape& values) {
  return {beside.builder(), beside.builder().shape_operand(values)};
}

bool all_equal(const Shape& values, int64_t value) {
  return std::count(values.begin(), values.end(), value) == std::ssize(values);
}

// TOSA lacks some casts, which then go by way of int32.
bool casts_directly(DType from, DType to) {
  if (from == DType::kInt32 || to == DType::kInt32) return true;
  if (from == DType::kBool) return !is_float(to);
  return (from != DType::kInt64 && to != DType::kInt64) || from == DType::kFloat32 ||
         to == DType::kFloat32;
}

bool are_like_constants(const std::vector<Expr>& parts) {
  return std::all_of(parts.begin(), parts.end(), [&](const Expr& part) {
    return part.data() && part.dtype() == parts[0].dtype() && part.shape() == parts[0].shape();
  });
}

Expr join_constants(const std::vector<Expr>& parts) {
  std::string bytes;
  for (const Expr& part : parts) bytes += part.data().text();
  Shape shape = parts[0].shape();
  shape[0] *= std::ssize(parts);
  Builder& builder = parts[0].builder();
  return {builder, builder.constant(parts[0].dtype(), shape, Bytes::owning(std::move(bytes)))};
}

}  // namespace

int Expr::axis(int64_t axis) const {
  if (axis < -rank() || axis >= rank()) {
    fail<GraphError>("a tensor of shape {} has no axis {}", graph::to_string(shape()), axis);
  }
  return static_cast<int>(axis < 0 ? axis + rank() : axis);
}

Expr Expr::like(double number) const {
  if (is_float(dtype())) return {*builder_, builder_->real(dtype(), number, rank())};
  return {*builder_, builder_->integer(dtype(), static_cast<int64_t>(number), rank())};
}

Expr Expr::apply(Op op, const std::vector<Expr>& more_inputs, DType dtype,
                 graph::Attributes attributes) const {
  std::vector<graph::ValueId> inputs = {id_};
  for (const Expr& input : more_inputs) inputs.push_back(input.id());
  return {*builder_, builder_->add(op, std::move(inputs), dtype, std::move(attributes))};
}

Expr Expr::reshape(Shape shape) const {
  const std::string wanted = graph::to_string(shape);
  const auto open = std::find(shape.begin(), shape.end(), kUnknownDimension);
  if (open != shape.end()) *open = 1;
  const bool valid = std::all_of(shape.begin(), shape.end(), [](int64_t n) { return n >= 0; });
  if (valid && open != shape.end() && element_count(shape) > 0)
    *open = size() / element_count(shape);
  if (!valid || element_count(shape) != size()) {
    fail<GraphError>("a tensor of shape {} cannot take the shape {}",
                     graph::to_string(this->shape()), wanted);
  }
  if (data() && shape != this->shape())
    return {*builder_, builder_->constant(dtype(), shape, data())};
  return {*builder_, builder_->reshape(id_, shape)};
}

Expr Expr::with_rank(int rank) const {
  if (rank <= this->rank()) return *this;
  Shape longer = shape();
  longer.insert(longer.begin(), rank - this->rank(), 1);
  return reshape(longer);
}

Expr Expr::insert_axis(int64_t axis) const {
  if (axis < -rank() - 1 || axis > rank()) {
    fail<GraphError>("a tensor of shape {} cannot get an axis {}", graph::to_string(shape()), axis);
  }
  Shape longer = shape();
  longer.insert(longer.begin() + (axis < 0 ? axis + rank() + 1 : axis), 1);
  return reshape(longer);
}

Expr Expr::transpose(const std::vector<int64_t>& permutation) const {
  bool moves = std::ssize(permutation) != rank();
  for (int64_t i = 0; i < std::ssize(permutation); ++i) moves = moves || permutation[i] != i;
  return moves ? Expr(*builder_, builder_->transpose(id_, permutation)) : *this;
}

Expr Expr::slice(const Shape& start, const Shape& size) const {
  if (size == shape() && all_equal(start, 0)) return *this;
  return {*builder_, builder_->slice(id_, start, size)};
}

Expr Expr::slice(int64_t axis, int64_t start, int64_t count) const {
  Shape starts(rank(), 0), size = shape();
  starts[this->axis(axis)] = start;
  size[this->axis(axis)] = count;
  return slice(starts, size);
}

Expr Expr::pad(const Shape& padding, const Expr& value) const {
  if (all_equal(padding, 0)) return *this;
  return apply(Op::kPad, {shape_operand(*this, padding), value.reshape({1})}, dtype());
}

Expr Expr::pad(int64_t axis, int64_t before, int64_t after, double value) const {
  Shape padding(2 * shape().size(), 0);
  padding[2 * this->axis(axis)] = before;
  padding[2 * this->axis(axis) + 1] = after;
  return pad(padding, like(value));
}

Expr Expr::reverse(int64_t axis) const {
  return apply(Op::kReverse, {}, dtype(), {{attr::kAxis, int64_t{this->axis(axis)}}});
}

Expr Expr::tile(const Shape& multiples) const {
  return all_equal(multiples, 1) ? *this
                                 : apply(Op::kTile, {shape_operand(*this, multiples)}, dtype());
}

Expr Expr::broadcast(const Shape& shape) const {
  const Expr aligned = with_rank(static_cast<int>(shape.size()));
  Shape multiples = shape;
  for (int64_t i = 0; i < std::ssize(shape); ++i) {
    if (aligned.dim(i) != 1) multiples[i] = 1;
  }
  const Expr result = aligned.tile(multiples);
  if (result.shape() != shape) {
    fail<GraphError>("a tensor of shape {} cannot be broadcast to {}",
                     graph::to_string(this->shape()), graph::to_string(shape));
  }
  return result;
}

Expr Expr::gather(int64_t axis, const Expr& indices, int batch_axes) const {
  const Shape all = shape(), chosen = indices.shape();
  const auto split = all.begin() + this->axis(axis);
  const int64_t batch = element_count({all.begin(), all.begin() + batch_axes});
  const int64_t outer = element_count({all.begin() + batch_axes, split});
  const int64_t inner = element_count({split + 1, all.end()});
  const int64_t count = element_count({chosen.begin() + batch_axes, chosen.end()});
  Shape result(all.begin(), split);
  result.insert(result.end(), chosen.begin() + batch_axes, chosen.end());
  result.insert(result.end(), split + 1, all.end());
  const Expr rows =
      indices.reshape({batch, count}).tile({1, outer}).reshape({batch * outer, count});
  return reshape({batch * outer, *split, inner})
      .apply(Op::kGather, {rows}, dtype())
      .reshape(result);
}

Expr Expr::gather(int64_t axis, std::span<const int64_t> indices) const {
  return gather(axis, Expr(*builder_, builder_->integers(DType::kInt32, indices)));
}

Expr Expr::reduce(Op op, int64_t axis) const {
  if (dim(axis) == 1) return *this;
  graph::Attributes attributes = propagating_nan();
  attributes.set(attr::kAxis, int64_t{this->axis(axis)});
  return apply(op, {}, dtype(), std::move(attributes));
}

Expr Expr::cast(DType dtype) const {
  if (dtype == this->dtype()) return *this;
  const graph::ValueId from =
      casts_directly(this->dtype(), dtype) ? id_ : builder_->cast(id_, DType::kInt32);
  return {*builder_, builder_->cast(from, dtype)};
}

Expr Expr::rescale(DType dtype, const RescaleSpec& spec) const {
  return {*builder_, builder_->rescale(id_, dtype, spec)};
}

Expr Expr::clamp(double lowest, double highest) const {
  const bool real = is_float(dtype());
  const double floor = real ? -INFINITY : static_cast<double>(graph::lowest_integer(dtype()));
  const double ceiling = real ? INFINITY : static_cast<double>(graph::highest_integer(dtype()));
  if (lowest <= floor && highest >= ceiling) return *this;
  if (real || bits_of(dtype()) <= 16) {
    return {*builder_, builder_->clamp(id_, std::clamp(lowest, floor, ceiling),
                                       std::clamp(highest, floor, ceiling))};
  }
  const Expr raised = lowest > floor ? maximum(*this, like(lowest)) : *this;
  return highest < ceiling ? minimum(raised, like(highest)) : raised;
}

Shape broadcast_shape(Shape a, Shape b) {
  if (a.size() < b.size()) std::swap(a, b);
  for (size_t back = 1; back <= b.size(); ++back) {
    if (a[a.size() - back] == 1) a[a.size() - back] = b[b.size() - back];
  }
  return a;
}

Expr binary(Op op, const Expr& a, const Expr& b, graph::Attributes attributes) {
  const bool compares = op == Op::kEqual || op == Op::kGreater || op == Op::kGreaterEqual;
  return elementwise(op, {a, b}, compares ? DType::kBool : a.dtype(), std::move(attributes));
}

Expr multiply(const Expr& a, const Expr& b, int shift) {
  const bool widens = a.dtype() == DType::kInt8 || a.dtype() == DType::kInt16;
  const Expr amount(a.builder(), a.builder().integer(DType::kInt8, shift));
  return elementwise(Op::kMul, {a, b}, widens ? DType::kInt32 : a.dtype(), {}, {amount});
}

Expr operator+(const Expr& a, double b) { return b == 0 ? a : a + a.like(b); }
Expr operator-(const Expr& a, double b) { return b == 0 ? a : a - a.like(b); }
Expr operator*(const Expr& a, double b) { return b == 1 ? a : a * a.like(b); }

Expr operator-(const Expr& a) {
  const Expr zero = a.like(0).reshape({1});
  return a.apply(Op::kNegate, {zero, zero}, a.dtype());
}

Expr divide(const Expr& a, const Expr& b) {
  return binary(is_float(a.dtype()) ? Op::kDivide : Op::kIntdiv, a, b);
}

Expr shift_left(const Expr& a, const Expr& amount) {
  return binary(Op::kLogicalLeftShift, a, amount);
}

Expr shift_right_rounded(const Expr& a, const Expr& amount) {
  return binary(Op::kArithmeticRightShift, a, amount, {{attr::kRound, true}});
}

Expr minimum(const Expr& a, const Expr& b) { return binary(Op::kMinimum, a, b, propagating_nan()); }
Expr maximum(const Expr& a, const Expr& b) { return binary(Op::kMaximum, a, b, propagating_nan()); }
Expr equal(const Expr& a, const Expr& b) { return binary(Op::kEqual, a, b); }
Expr greater(const Expr& a, const Expr& b) { return binary(Op::kGreater, a, b); }

Expr select(const Expr& condition, const Expr& a, const Expr& b) {
  return elementwise(Op::kSelect, {condition, a, b}, a.dtype());
}

Expr concatenate(const std::vector<Expr>& parts, int64_t axis) {
  if (parts.empty()) fail<GraphError>("there must be at least one input");
  const graph::Attributes attributes = {{attr::kAxis, int64_t{parts[0].axis(axis)}}};
  if (parts.size() == 1) return parts[0];
  if (axis == 0 && are_like_constants(parts)) return join_constants(parts);
  return parts[0].apply(Op::kConcat, {parts.begin() + 1, parts.end()}, parts[0].dtype(),
                        attributes);
}

Tensor rearranged(const Tensor& tensor, FunctionRef<Expr(const Expr&)> rearrange) {
  graph::Graph graph;
  Builder builder(graph);
  const Expr result = rearrange(Expr(builder, builder.constant(tensor)));
  for (const graph::Node& node : graph.main().nodes) evaluate(graph, node);
  return Tensor({result.dtype(), result.shape(), result.data().data()});
}

graph::Attributes pointwise_window() {
  return {{attr::kPad, Shape{0, 0, 0, 0}},
          {attr::kStride, Shape{1, 1}},
          {attr::kDilation, Shape{1, 1}}};
}

}  // namespace assay::ops
