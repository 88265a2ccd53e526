// Formulas that add nodes to a graph, for code that lowers or expands operators.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "ops/builder.h"

namespace assay::ops {

/// A value and the builder that adds nodes on it. What would change nothing adds no node. An axis
/// may be negative, to count from the last; one that does not exist is a GraphError.
class Expr {
 public:
  Expr(Builder& builder, graph::ValueId id) : builder_(&builder), id_(id) {}

  Builder& builder() const { return *builder_; }
  graph::ValueId id() const { return id_; }
  DType dtype() const { return builder_->dtype(id_); }
  Shape shape() const { return builder_->shape(id_); }
  int rank() const { return builder_->type(id_).rank(); }
  int64_t size() const { return builder_->type(id_).size(); }
  int axis(int64_t axis) const;
  int64_t dim(int64_t axis) const { return builder_->type(id_).shape[this->axis(axis)]; }

  /// A constant's elements; else nothing.
  Bytes data() const { return builder_->graph().values[id_].data; }

  /// A constant of this type and rank with one element.
  Expr like(double number) const;

  /// Adds a node with this as its first input.
  Expr apply(Op op, const std::vector<Expr>& more_inputs, DType dtype,
             graph::Attributes attributes = {}) const;
  Expr apply(Op op) const { return apply(op, {}, dtype()); }

  /// One entry of `shape` may be -1. A constant stays one.
  Expr reshape(Shape shape) const;
  /// With axes of size 1 in front.
  Expr with_rank(int rank) const;
  /// With one more axis of size 1, which is `axis` of the result.
  Expr insert_axis(int64_t axis) const;
  Expr transpose(const std::vector<int64_t>& permutation) const;
  Expr slice(const Shape& start, const Shape& size) const;
  Expr slice(int64_t axis, int64_t start, int64_t count) const;
  /// `padding` has the counts before and after each axis in turn.
  Expr pad(const Shape& padding, const Expr& value) const;
  Expr pad(int64_t axis, int64_t before, int64_t after, double value) const;
  Expr reverse(int64_t axis) const;
  Expr tile(const Shape& multiples) const;
  Expr broadcast(const Shape& shape) const;
  /// Replaces `axis` by the axes of the int32 `indices`, but for the first `batch_axes`, which
  /// the two share.
  Expr gather(int64_t axis, const Expr& indices, int batch_axes = 0) const;
  Expr gather(int64_t axis, std::span<const int64_t> indices) const;
  /// With one of the REDUCE operators.
  Expr reduce(Op op, int64_t axis) const;

  Expr cast(DType dtype) const;
  Expr rescale(DType dtype, const RescaleSpec& spec) const;
  /// The bounds may lie beyond the type's range.
  Expr clamp(double lowest, double highest) const;

 private:
  Builder* builder_;
  graph::ValueId id_;
};

/// A constant of shape [n].
template <class T>
Expr constant(Builder& builder, DType dtype, std::vector<T> elements) {
  const Shape shape = {std::ssize(elements)};
  return {builder, builder.constant(dtype, shape, Bytes::owning(std::move(elements)))};
}

/// What two shapes that are aligned at their last axes broadcast to, if they do.
Shape broadcast_shape(Shape a, Shape b);

/// An element-wise operator, whose operands broadcast in that way.
Expr binary(Op op, const Expr& a, const Expr& b, graph::Attributes attributes = {});

/// a * b / 2^shift, with ties going up.
Expr multiply(const Expr& a, const Expr& b, int shift);

inline Expr operator+(const Expr& a, const Expr& b) { return binary(Op::kAdd, a, b); }
inline Expr operator-(const Expr& a, const Expr& b) { return binary(Op::kSub, a, b); }
/// int8 and int16 give int32.
inline Expr operator*(const Expr& a, const Expr& b) { return multiply(a, b, 0); }
Expr operator+(const Expr& a, double b);
Expr operator-(const Expr& a, double b);
Expr operator*(const Expr& a, double b);
Expr operator-(const Expr& a);

/// Integers round towards zero.
Expr divide(const Expr& a, const Expr& b);
Expr shift_left(const Expr& a, const Expr& amount);
/// Ties go up.
Expr shift_right_rounded(const Expr& a, const Expr& amount);
Expr minimum(const Expr& a, const Expr& b);
Expr maximum(const Expr& a, const Expr& b);
Expr equal(const Expr& a, const Expr& b);
Expr greater(const Expr& a, const Expr& b);
Expr select(const Expr& condition, const Expr& a, const Expr& b);
Expr concatenate(const std::vector<Expr>& parts, int64_t axis);

/// The result of the reference loops for the nodes that `rearrange` adds.
Tensor rearranged(const Tensor& tensor, FunctionRef<Expr(const Expr&)> rearrange);

/// A matrix product is a CONV2D with these attributes, on both matrices as pixels.
graph::Attributes pointwise_window();
inline Expr as_pixels(const Expr& matrix) {
  return matrix.reshape({matrix.dim(0), 1, 1, matrix.dim(1)});
}

}  // namespace assay::ops
