#pragma once

#include <vector>

#include "ops/expression.h"
#include "support/random_graph.h"

namespace assay::testing {

/// Adds a few integer operators, each on earlier results. The inputs and constants are often at the
/// ends of their types or near 0, so that REQUIREs are often only just met or missed. Returns all
/// results, which are int32.
inline std::vector<graph::ValueId> add_integer_chain(RandomGraph& g) {
  using enum DType;
  using ops::Expr;
  ops::Builder& b = g.builder;
  const Shape shape = {g.random.between(1, 3), g.random.pick({1, 5, 37})};
  const auto source = [&] {
    const DType dtype = g.random.pick({kInt8, kInt8, kInt16, kInt32});
    const Expr x(b, g.input(dtype, shape, g.random.pick({3, 31, 1 << 20})));
    for (const int64_t end : {graph::lowest_integer(dtype), graph::highest_integer(dtype)}) {
      if (!g.random.one_in(3)) continue;
      graph::store_integer(dtype, g.inputs.back().bytes().data(), g.random.between(0, x.size() - 1),
                           end);
    }
    const double lowest = g.random.pick({-200, 0, 1}), highest = g.random.pick({7, 31, 32});
    return (dtype != kInt32 && g.random.one_in(2) ? x.clamp(lowest, highest) : x).cast(kInt32);
  };
  std::vector<Expr> values = {source(), source()};
  const auto any = [&] {
    if (!g.random.one_in(4)) return values[g.random.between(0, std::ssize(values) - 1)];
    const double number =
        g.random.pick({0, 1, -1, 7, 31, 1 << 24, INT32_MAX, INT32_MIN, INT32_MAX - 127});
    return values[0].like(number).broadcast(shape);
  };
  const auto next = [&](const Expr& x, const Expr& y) {
    const graph::Attributes attributes = {{attr::kNanMode, NanMode::kPropagate},
                                          {attr::kRound, g.random.one_in(2)}};
    switch (g.random.between(0, 9)) {
      case 0:
        return multiply(x, y, g.random.pick({0, 0, 1, 15, 31}));
      case 1:
        return g.random.one_in(4) ? -x
                                  : x.apply(g.random.pick({Op::kAbs, Op::kClz, Op::kBitwiseNot}));
      case 2:
        return x.reduce(g.random.pick({Op::kReduceSum, Op::kReduceMax}), 1).broadcast(shape);
      case 3: {
        const DType dtype = g.random.pick({kInt8, kInt16, kInt32});
        return Expr(b, g.rescale(x.id(), dtype, g.random.pick({-9, 0, 15, 23, 24}))).cast(kInt32);
      }
      case 4:
        return Expr(b, g.constant(kInt32, {32}, 40)).gather(0, x);
      case 5:
        return x.cast(kInt16).apply(
            Op::kTable, {{b, g.constant(kInt16, {513}, g.random.pick({9, 17000}))}}, kInt32);
      case 6:
        return select(greater(x, y), y, x.pad(1, 1, 0, 99).slice(1, 0, shape[1]));
      default:
        return binary(
            g.random.pick({Op::kAdd, Op::kAdd, Op::kSub, Op::kIntdiv, Op::kMaximum, Op::kMinimum,
                           Op::kArithmeticRightShift, Op::kLogicalLeftShift, Op::kLogicalRightShift,
                           Op::kBitwiseAnd, Op::kBitwiseOr, Op::kBitwiseXor}),
            x, y, attributes);
    }
  };
  for (int64_t count = g.random.between(1, 4); count > 0; --count) {
    const Expr x = any(), y = any();
    values.push_back(next(x, y));
  }
  std::vector<graph::ValueId> ids(values.size());
  std::ranges::transform(values, ids.begin(), &Expr::id);
  return ids;
}

}  // namespace assay::testing
