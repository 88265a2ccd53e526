// A strict fast engine ends as the reference engine does: with its results, or with its message.
#include <gtest/gtest.h>

#include "api/model_state.h"
#include "support/integer_chain.h"
#include "support/targets.h"
#include "support/tensors.h"

namespace assay::testing {
namespace {

using graph::ValueId;
using ops::Expr;
using enum DType;

struct Ending {
  std::string message;
  std::vector<Tensor> outputs;
};

Ending run(const RandomGraph& g, const Options& options) {
  try {
    const std::vector<TensorView> inputs(g.inputs.begin(), g.inputs.end());
    return {"", api::model_of("graph", g.graph, options).session().run(inputs)};
  } catch (const UnpredictableError& error) {
    return {error.what()};
  }
}

// Returns whether the graph fails.
bool expect_same_ending(const RandomGraph& g) {
  const Ending expected =
      run(g, {.engine = Engine::kReference, .level = Level::kNone, .strict = true});
  for_each_target([&] {
    const Ending ending = run(g, {.level = Level::kNone, .strict = true});
    EXPECT_EQ(ending.message, expected.message);
    EXPECT_TRUE(ending.outputs == expected.outputs);
  });
  return !expected.message.empty();
}

// `build` makes a graph that reaches a bound, and goes `past` it by 0 or 1.
void check_bound(FunctionRef<ValueId(RandomGraph&, int64_t past)> build, int seeds = 40) {
  for (int seed = 0; seed < seeds && !::testing::Test::HasFailure(); ++seed) {
    for (const int64_t past : {0, 1}) {
      SCOPED_TRACE(fmt::format("seed {}, past {}", seed, past));
      RandomGraph g(seed);
      g.output(build(g, past));
      EXPECT_EQ(expect_same_ending(g), past == 1);
    }
  }
}

Expr filled(RandomGraph& g, DType dtype, const Shape& shape, double value) {
  const Expr x(g.builder, g.input(dtype, shape));
  g.inputs.back() = tensor_of(dtype, Values(x.size(), value), shape);
  return x;
}

// A row of `usual` with one `special` somewhere.
Expr with_one(RandomGraph& g, DType dtype, double usual, double special) {
  Values values(g.random.between(2, 200), usual);
  values[g.random.between(0, std::ssize(values) - 1)] = special;
  const Expr x(g.builder, g.input(dtype, {std::ssize(values)}));
  g.inputs.back() = tensor_of(dtype, values);
  return x;
}

double as_real(int64_t value) { return static_cast<double>(value); }

TEST(Strict, SumsAndDifferences) {
  check_bound([](RandomGraph& g, int64_t past) {
    // From int8, only the constant decides whether the ranges prove it.
    const DType dtype = g.random.pick({kInt8, kInt16, kInt32});
    const int64_t top =
        std::min<int64_t>(graph::highest_integer(dtype), g.random.between(1, 1 << 30));
    const Expr x = with_one(g, dtype, 0, as_real(top)).cast(kInt32);
    if (g.random.one_in(2)) return (x + as_real(INT32_MAX - top + past)).id();
    return (x.like(as_real(INT32_MIN + top - past)) - x).id();
  });
  check_bound([](RandomGraph& g, int64_t past) {
    const Expr x = with_one(g, kInt32, 5, as_real(INT32_MIN + 1 - past));
    if (g.random.one_in(3)) return divide(x, x.like(-1)).id();
    return (g.random.one_in(2) ? -x : x.apply(Op::kAbs)).id();
  });
  check_bound([](RandomGraph& g, int64_t past) {
    const Expr x = with_one(g, kInt32, 1, 0);
    return x.pad(0, 1, 0, as_real(INT32_MAX - x.size() + 1 + past)).reduce(Op::kReduceSum, 0).id();
  });
}

TEST(Strict, DivisorsShiftsAndIndices) {
  check_bound([](RandomGraph& g, int64_t past) {
    const double sign = g.random.pick({1, -1});
    const Expr divisor = with_one(g, kInt32, g.random.pick({3, -3}), sign * as_real(1 - past));
    return divide(divisor.like(1000), divisor).id();
  });
  check_bound([](RandomGraph& g, int64_t past) {
    const DType dtype = g.random.pick({kInt8, kInt16, kInt32});
    const Expr amount =
        with_one(g, dtype, 1, as_real(g.random.one_in(2) ? -past : bits_of(dtype) - 1 + past));
    const Op op =
        g.random.pick({Op::kArithmeticRightShift, Op::kLogicalLeftShift, Op::kLogicalRightShift});
    return binary(op, amount.like(-77), amount).id();
  });
  check_bound([](RandomGraph& g, int64_t past) {
    const int64_t rows = g.random.between(1, 120);
    const Expr index = with_one(g, kInt8, 0, as_real(g.random.one_in(2) ? -past : rows - 1 + past));
    return Expr(g.builder, g.constant(kInt16, {rows, 3})).gather(0, index.cast(kInt32)).id();
  });
}

TEST(Strict, ScalesAndTables) {
  check_bound([](RandomGraph& g, int64_t past) {
    const int shift = static_cast<int>(g.random.between(2, 31));
    const int64_t bound = int64_t{1} << (shift - 1);
    const Expr x =
        with_one(g, kInt32, 0, as_real(g.random.one_in(2) ? bound - 1 + past : -bound - past));
    return x.rescale(g.random.pick({kInt8, kInt32}), {.scales = {{g.scale(0).multiplier, shift}}})
        .id();
  });
  check_bound([](RandomGraph& g,
                 int64_t past) {  // The result of a 16-bit scale, with its zero point.
    const int64_t zero_point = g.random.between(1, 127);
    const Expr x =
        with_one(g, g.random.pick({kInt32, kInt48}), 0, as_real(INT32_MAX - zero_point + past));
    return x.rescale(kInt8, {.scales = {{4, 2}}, .output_zp = zero_point, .scale32 = false}).id();
  });
  check_bound([](RandomGraph& g, int64_t past) {
    const Expr x = with_one(g, kInt32, 0, as_real((1 << 30) - 1 + past));
    return multiply(x, x.like(1 << 16), 15).id();
  });
  check_bound([](RandomGraph& g, int64_t past) {
    const int64_t entry = g.random.between(2, 511);
    Values table(513, -20000);
    std::fill(table.begin() + entry + 1, table.end(), as_real(12767 + past));
    const Expr x = with_one(g, kInt16, -32768, as_real(entry * 128 - 32768));
    return x.apply(Op::kTable, {{g.builder, g.builder.constant(tensor_of(kInt16, table))}}, kInt32)
        .id();
  });
  check_bound([](RandomGraph& g, int64_t past) {
    const double special =
        past == 0 ? g.random.pick({HUGE_VAL, -HUGE_VAL}) : g.random.pick({NAN, -NAN});
    return with_one(g, g.random.pick({kFloat16, kBFloat16, kFloat32}), 1, special).cast(kInt8).id();
  });
}

// The inputs are the worst for the weights, and the bias takes one channel's sum to the bound.
ValueId convolve_to_bound(RandomGraph& g, int64_t past) {
  ops::Builder& b = g.builder;
  const Op op = g.random.pick({Op::kConv2d, Op::kDepthwiseConv2d, Op::kTransposeConv2d});
  const bool is_depthwise = op == Op::kDepthwiseConv2d;
  const int64_t inputs = g.random.between(1, 20),
                outputs = is_depthwise ? inputs : g.random.between(1, 20);
  const int64_t zero_point = g.random.between(-128, 126),
                weight = g.random.pick({127, 1, -1, -128});
  const Shape shape = is_depthwise ? Shape{1, 1, inputs, 1} : Shape{outputs, 1, 1, inputs};
  const int64_t sum = (127 - zero_point) * weight * (is_depthwise ? 1 : inputs);
  Values bias(outputs, 0);
  bias[g.random.between(0, outputs - 1)] =
      as_real(sum > 0 ? INT32_MAX - sum + past : INT32_MIN - sum - past);
  graph::Attributes attributes = ops::pointwise_window();
  attributes.set(attr::kOutPad, Shape(4, 0));
  attributes.set(attr::kAccType, kInt32);
  const ValueId sums = b.add(
      op,
      {filled(g, kInt8, {2, 3, 3, inputs}, 127).id(),
       b.constant(tensor_of(kInt8, Values(graph::element_count(shape), as_real(weight)), shape)),
       b.constant(tensor_of(kInt32, bias)), b.integer(kInt8, zero_point), b.integer(kInt8, 0)},
      kInt32, attributes);
  return g.rescale(sums, kInt8, -24);
}

TEST(Strict, Accumulators) {
  check_bound(&convolve_to_bound);
  check_bound(
      [](RandomGraph& g, int64_t past) {
        const int64_t depth = INT32_MAX / (255 * 255) + past;
        const Expr zero_point(g.builder, g.builder.integer(kInt8, -128));
        const Expr right =
            g.random.one_in(2)
                ? filled(g, kInt8, {1, depth, 2}, 127)
                : Expr(g.builder,
                       g.builder.constant(tensor_of(kInt8, Values(2 * depth, 127), {1, depth, 2})));
        return filled(g, kInt8, {1, 1, depth}, 127)
            .apply(Op::kMatmul, {right, zero_point, zero_point}, kInt32)
            .id();
      },
      4);
  check_bound(
      [](RandomGraph& g, int64_t past) {
        const Expr x = filled(g, kInt16, {1, 1, 65536 + past, 1}, -32768),
                   zero = x.like(0).reshape({1});
        return x
            .apply(Op::kAvgPool2d, {zero, zero}, kInt16,
                   {{attr::kKernel, Shape{1, x.dim(2)}},
                    {attr::kStride, Shape{1, 1}},
                    {attr::kPad, Shape(4, 0)},
                    {attr::kAccType, kInt32}})
            .id();
      },
      1);
}

TEST(Strict, ReportsAnOverflowWhereTheFormatWouldWrap) {
  check_bound([](RandomGraph& g, int64_t past) {
    g.graph.tosa_rules = false;
    return convolve_to_bound(g, past);
  });
  RandomGraph g(1);
  g.graph.tosa_rules = false;
  g.output(convolve_to_bound(g, 1));
  EXPECT_EQ(run(g, {}).message + run(g, {.engine = Engine::kReference}).message, "");
}

TEST(Strict, RandomChainsOfWhichOnlyTheLastResultIsWanted) {
  constexpr int kSeeds = 2000;
  int failures = 0;
  for (int seed = 0; seed < kSeeds && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomGraph g(seed);
    g.output(add_integer_chain(g).back());
    g.graph.tosa_rules = !g.random.one_in(4);
    failures += expect_same_ending(g) ? 1 : 0;
  }
  EXPECT_GT(failures, kSeeds / 5);
  EXPECT_LT(failures, kSeeds * 4 / 5);
}

TEST(Strict, WhatTheRangesProveRunsTheSameKernels) {
  const auto kernels = [](int64_t past, bool strict) {
    RandomGraph g(3);
    g.output(convolve_to_bound(g, past));
    g.inputs[0] = Tensor(kInt8, g.inputs[0].shape());
    std::string names;
    Session session = api::model_of("graph", g.graph, {.strict = strict}).session();
    for (const StepProfile& step : session.profile(std::vector<TensorView>{g.inputs[0]}).steps)
      names += step.kernel + " ";
    return names;
  };
  EXPECT_EQ(kernels(0, true), kernels(0, false));
  EXPECT_TRUE(kernels(1, true).starts_with("checked_"));
}

}  // namespace
}  // namespace assay::testing
