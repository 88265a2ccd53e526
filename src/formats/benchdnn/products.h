// The sums of products at the heart of each driver's problems.
#pragma once

#include <vector>

#include "formats/benchdnn/matrices.h"
#include "formats/benchdnn/operands.h"
#include "ops/expression.h"

namespace assay::formats::benchdnn {

struct Factor {
  ops::Expr values;
  int64_t zero_point = 0;
};

/// The source times the weights, plus `bias`. That has the result's type and rank, and is
/// broadcast. Integer sums are int32.
ops::Expr product(const Descriptor& sizes, const Factor& source, const Factor& weights,
                  const ops::Expr& bias);
ops::Expr product(const Matrices& sizes, const Factor& source, const Factor& weights,
                  const ops::Expr& bias);

/// From the gradient by the destination to those by the source and by the weights.
ops::Expr source_gradient(const Descriptor& sizes, const ops::Expr& gradient,
                          const ops::Expr& weights, DType dtype);
ops::Expr weight_gradient(const Descriptor& sizes, const ops::Expr& gradient,
                          const ops::Expr& source, DType dtype);

}  // namespace assay::formats::benchdnn
