// The fast engine uses a variable's own memory where it can, and no run can tell.
#include <gtest/gtest.h>

#include "backends/both_engines.h"

namespace assay {
namespace {

using graph::ValueId;
using testing::RandomGraph;
using enum DType;

const Shape kCacheShape = {1, 6, 5};
const graph::Attributes kCache = {{attr::kVariable, int64_t{0}}};

ValueId declare_and_read(RandomGraph& g) {
  const Tensor initial = testing::random_tensor(g.random, kInt16, kCacheShape);
  g.graph.variables.push_back({"cache", {kInt16, kCacheShape}, Bytes::copy_of(initial.bytes())});
  return g.builder.add(Op::kVariableRead, {}, kInt16, kCache);
}

void write(RandomGraph& g, ValueId value) {
  g.builder.add({Op::kVariableWrite, {value}, {}, kCache});
}

ValueId flip(RandomGraph& g, ValueId value) {
  return g.builder.add(Op::kBitwiseNot, {value}, kInt16);
}

ValueId scatter(RandomGraph& g, ValueId values, ValueId row) {
  const ValueId index = g.builder.integer(kInt32, g.random.between(0, 5), 2);
  return g.builder.add(Op::kScatter, {values, index, row}, kInt16);
}

// Returns the kernels of a run.
std::vector<std::string> expect_same_runs(RandomGraph& g) {
  Session fast = api::model_of("graph", g.graph, {}).session();
  Session reference = api::model_of("graph", g.graph, {.engine = Engine::kReference}).session();
  std::vector<std::string> kernels;
  for (const StepProfile& step : fast.profile(std::vector<TensorView>{g.inputs[0]}).steps) {
    kernels.push_back(step.kernel);
  }
  fast.reset();
  for (int run = 0; run < 3; ++run) {
    const Tensor row = testing::random_tensor(g.random, kInt16, {1, 1, 5});
    const std::vector<TensorView> inputs = {row};
    EXPECT_EQ(fast.run(inputs), reference.run(inputs));
    EXPECT_EQ(fast.variable("cache"), reference.variable("cache"));
  }
  return kernels;
}

TEST(Variables, ACacheIsUpdatedInPlace) {
  RandomGraph g(1);
  const ValueId row = g.input(kInt16, {1, 1, 5});
  const ValueId updated = scatter(g, declare_and_read(g), row);
  write(g, updated);
  g.output(flip(g, updated));
  EXPECT_EQ(expect_same_runs(g), (std::vector<std::string>{"scatter", "elementwise"}));
}

TEST(Variables, EveryReaderSeesTheValueOfItsTime) {
  for (int seed = 0; seed < 500 && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    RandomGraph g(seed);
    ops::Builder& b = g.builder;
    const ValueId row = g.input(kInt16, {1, 1, 5});
    std::vector<ValueId> values = {declare_and_read(g)};
    const auto any = [&] { return values[g.random.between(0, std::ssize(values) - 1)]; };
    const auto add_nodes = [&] {
      for (int64_t nodes = g.random.between(0, 2); nodes > 0; --nodes) {
        const int64_t kind = g.random.between(0, 6);
        const ValueId x = any();
        if (kind <= 2) values.push_back(scatter(g, x, row));
        if (kind == 3) values.push_back(scatter(g, x, b.slice(any(), {0, 2, 0}, {1, 1, 5})));
        if (kind == 4) values.push_back(flip(g, x));
        if (kind == 5) values.push_back(b.reshape(b.reshape(x, {30}), kCacheShape));
        if (kind == 6) values.push_back(b.add(Op::kVariableRead, {}, kInt16, kCache));
      }
    };
    add_nodes();
    write(g, g.random.one_in(3) ? any() : values.back());
    add_nodes();
    if (g.random.one_in(9)) write(g, any());
    g.output(g.random.one_in(2) ? any() : flip(g, any()));
    expect_same_runs(g);
  }
}

}  // namespace
}  // namespace assay
