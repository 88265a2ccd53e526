// QUANTIZED_LSTM three ways: its reference loop, its kernel and its expansion. The public suites
// and the peers' tests hold them against the oracles.
#include "ops/families/lstm.h"

#include <gtest/gtest.h>

#include "backends/both_engines.h"
#include "ops/operator.h"
#include "ops/validate.h"
#include "passes/passes.h"

namespace assay {
namespace {

using graph::ValueId;
using ops::LstmSpec;
using testing::RandomGraph;
using enum DType;

LstmSpec random_spec(RandomGraph& g, DType dtype) {
  Random& random = g.random;
  const auto rounding = [&] { return random.pick({Rounding::kSingle, Rounding::kDouble}); };
  const auto zero_point = [&] { return dtype == kInt8 ? random.between(-128, 127) : 0; };
  LstmSpec spec{.rounding = rounding(),
                .cell_rounding = rounding(),
                .saturates_parts = random.one_in(2),
                .cell_clip = random.pick({32768, 32768, 32767, 900, 0}),
                .input_zp = zero_point(),
                .hidden_zp = zero_point(),
                .time_axis = random.between(0, 1)};
  for (int product = 0; product < LstmSpec::kForgetToCell; ++product) {
    // The largest saturate often, and then wrap.
    const Scale scale = g.scale(random.pick({-4, -2, -1, 0, 3, 18}));
    spec.scales[product] = dtype == kInt8 ? scale : Scale{scale.multiplier >> 16, scale.shift - 8};
  }
  spec.scales[LstmSpec::kForgetToCell] = g.scale(random.pick({-15, -14}));
  spec.scales[LstmSpec::kInputToCell] = g.scale(random.pick({-19, -15, -13}));
  spec.scales[LstmSpec::kToHidden] = g.scale(dtype == kInt8 ? -22 : -14);
  return spec;
}

enum class State { kTensors, kVariables };

// Any table will do, so they are random, and so show an index that is wrong by one.
void add_lstm(RandomGraph& g, State state) {
  ops::Builder& b = g.builder;
  g.graph.tosa_rules = false;
  const DType dtype = g.random.pick({kInt8, kInt16});
  const LstmSpec spec = random_spec(g, dtype);
  const Shape shape = {g.random.between(1, 5), g.random.between(1, 5), g.random.between(1, 70)};
  const int64_t batch = shape[1 - spec.time_axis], cells = g.random.between(1, 40);
  const auto state_of = [&](DType type) {
    if (state == State::kTensors) return g.input(type, {batch, cells});
    const int64_t index = std::ssize(g.graph.variables);
    const Tensor initial = testing::random_tensor(g.random, type, {batch, cells});
    g.graph.variables.push_back(
        {"state" + std::to_string(index), {type, {batch, cells}}, Bytes::copy_of(initial.bytes())});
    return b.add(Op::kVariableRead, {}, type, {{attr::kVariable, index}});
  };
  const auto table = [&] { return g.constant(kInt16, {65536}); };
  const std::vector<ValueId> outputs = {b.result(dtype), b.result(dtype), b.result(kInt16)};
  b.add(
      {Op::kQuantizedLstm,
       {g.input(dtype, shape), state_of(dtype), state_of(kInt16),
        g.constant(kInt8, {4 * cells, shape[2]}), g.constant(kInt8, {4 * cells, cells}),
        g.constant(dtype == kInt8 ? kInt32 : kInt48, {4 * cells}, 9999), table(), table(), table()},
       outputs,
       spec.attributes()});
  g.output(outputs[0]);
  for (const int64_t variable : {0, 1}) {
    if (state == State::kTensors) {
      g.output(outputs[variable + 1]);
    } else {
      b.add({Op::kVariableWrite, {outputs[variable + 1]}, {}, {{attr::kVariable, variable}}});
    }
  }
}

Session session_of(const graph::Graph& graph, Engine engine) {
  return api::model_of("graph", graph, {.engine = engine}).session();
}

TEST(Lstm, KernelAgreesWithTheLoop) {
  testing::KernelCounts counts;
  for (int seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    RandomGraph g(seed);
    add_lstm(g, State::kTensors);
    expect_engines_agree(g, counts);
  }
  EXPECT_GT(counts.fewest("lstm"), 15);
  EXPECT_EQ(counts.kernels().size(), 1);
}

TEST(Lstm, ExpansionAgreesWithTheLoop) {
  for (int seed = 0; seed < 40; ++seed) {
    RandomGraph g(seed);
    add_lstm(g, State::kTensors);
    graph::Graph expanded = g.graph;
    passes::expand_extra_operators(expanded);
    ASSERT_FALSE(ops::validate(expanded).needs.contains(ops::kExtra));
    const std::vector<TensorView> inputs(g.inputs.begin(), g.inputs.end());
    EXPECT_EQ(session_of(expanded, Engine::kReference).run(inputs),
              session_of(g.graph, Engine::kReference).run(inputs))
        << "seed " << seed;
  }
}

TEST(Lstm, UpdatesItsVariablesInPlace) {
  for (int seed = 0; seed < 10; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    RandomGraph g(seed);
    add_lstm(g, State::kVariables);
    const std::vector<TensorView> inputs = {g.inputs[0]};
    Session fast = session_of(g.graph, Engine::kFast);
    Session reference = session_of(g.graph, Engine::kReference);
    EXPECT_EQ(fast.profile(inputs).steps.size(), 1);
    fast.reset();
    for (int run = 0; run < 3; ++run) {
      EXPECT_EQ(fast.run(inputs), reference.run(inputs));
      for (const char* name : {"state0", "state1"}) {
        EXPECT_EQ(fast.variable(name), reference.variable(name));
      }
    }
  }
}

}  // namespace
}  // namespace assay
