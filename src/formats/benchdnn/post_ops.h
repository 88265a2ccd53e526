// oneDNN's element-wise functions, as nodes on float32 tensors of one rank.
#pragma once

#include <string_view>

#include "formats/benchdnn/attributes.h"
#include "ops/expression.h"

namespace assay::formats::benchdnn {

bool is_eltwise(std::string_view name);
bool is_binary(std::string_view name);

ops::Expr apply_eltwise(const PostOp& op, const ops::Expr& x);

/// For a sum, a prelu, and every binary post-op but select.
ops::Expr apply_with_operand(const PostOp& op, const ops::Expr& x, const ops::Expr& operand);

/// `x` where `condition` is not 0, else `other`.
ops::Expr apply_select(const ops::Expr& condition, const ops::Expr& x, const ops::Expr& other);

}  // namespace assay::formats::benchdnn
