// oneDNN's element-wise functions, as nodes on float32 tensors of one rank.
#pragma once

#include <string_view>

#include "formats/benchdnn/attributes.h"
#include "ops/builder.h"

namespace assay::formats::benchdnn {

/// A float32 value of a graph. Arithmetic on it adds nodes.
struct Term {
  ops::Builder& builder;
  graph::ValueId id;

  /// A constant of the same rank.
  Term number(double value) const;
};

Term operator+(Term a, Term b);
Term operator*(Term a, Term b);

/// These add no node for adding 0 or multiplying by 1.
Term operator+(Term a, double b);
Term operator*(Term a, double b);

bool is_eltwise(std::string_view name);
bool is_binary(std::string_view name);

Term apply_eltwise(const PostOp& op, Term x);

/// For a sum, a prelu, and every binary post-op but select.
Term apply_with_operand(const PostOp& op, Term x, Term operand);

/// `x` where `condition` is not 0, else `other`.
Term apply_select(Term condition, Term x, Term other);

}  // namespace assay::formats::benchdnn
