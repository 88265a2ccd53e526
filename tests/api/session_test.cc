#include <cstring>
#include <thread>

#include "api/model_state.h"
#include "assay/custom.h"
#include "ops/builder.h"
#include "support/tensors.h"

namespace assay::testing {
namespace {

using enum DType;
using graph::ValueId;

// Doubles x until it is above 100.
graph::Graph doubling_loop() {
  graph::Graph graph;
  graph.subgraphs.resize(3);
  ops::Builder main(graph), condition(graph, 1), body(graph, 2);
  const ValueId tested = condition.input("x", kInt32, {1}), carried = body.input("x", kInt32, {1});
  condition.output(
      "more", condition.add(Op::kGreaterEqual, {condition.integer(kInt32, 100), tested}, kBool));
  body.output("twice", body.add(Op::kAdd, {carried, carried}, kInt32));
  const ValueId x = main.input("x", kInt32, {1}), y = main.result(kInt32);
  main.add_unchecked({Op::kWhileLoop, {x}, {y}, {}, {1, 2}});
  main.output("y", y);
  return graph;
}

TEST(Session, LoopsUntilTheConditionFailsOrTheLimitIsReached) {
  for (const Engine engine : {Engine::kFast, Engine::kReference}) {
    const Options options{.engine = engine, .limits = {.loop_iterations = 6}};
    Session session = api::model_of("loop", doubling_loop(), options).session();
    const auto run = [&](double x) { return values_of(session.run({tensor_of(kInt32, {x})})[0]); };
    EXPECT_EQ(run(3), Values{192});
    EXPECT_TRUE(throws<LimitError>("limit of 6 iterations", [&] { run(0); }));
    EXPECT_EQ(run(101), Values{101});
  }
}

TEST(Session, WritesIntoTheCallersMemory) {
  for (const Engine engine : {Engine::kFast, Engine::kReference}) {
    graph::Graph graph;
    ops::Builder builder(graph);
    const ValueId x = builder.input("x", kInt32, {3});
    builder.output("y", builder.add(Op::kAdd, {x, x}, kInt32));
    Session session = api::model_of("graph", graph, {.engine = engine}).session();
    Tensor input = tensor_of(kInt32, {1, -2, 300});
    const auto run = [&](const std::vector<MutableTensorView>& outputs) {
      session.run_into(std::vector<TensorView>{input}, outputs);
    };
    for (const size_t offset : {4, 5}) {  // Aligned, and not.
      std::vector<uint8_t> memory(20, 0xEE), expected = memory;
      std::memcpy(&expected[offset], tensor_of(kInt32, {2, -4, 600}).bytes().data(), 12);
      run({{kInt32, input.shape(), &memory[offset]}});
      EXPECT_EQ(memory, expected);
    }
    Tensor narrow(kInt16, {3}), longer(kInt32, {4});
    EXPECT_TRUE(
        throws<InputError>("its memory is int16 [3]", [&] { run({narrow.mutable_view()}); }));
    EXPECT_TRUE(
        throws<InputError>("its memory is int32 [4]", [&] { run({longer.mutable_view()}); }));
    EXPECT_TRUE(throws<InputError>("overlaps", [&] { run({input.mutable_view()}); }));
    EXPECT_TRUE(
        throws<InputError>("has no memory", [&] { run({{kInt32, input.shape(), nullptr}}); }));
    EXPECT_TRUE(throws<InputError>("number of outputs", [&] { run({}); }));
  }
}

TEST(Session, SeveralThreadsShareOneModel) {
  const Model model = api::model_of("loop", doubling_loop());
  const auto work = [&](double x, double expected) {
    Session session = model.session();
    for (int i = 0; i < 2000; ++i) {
      ASSERT_EQ(values_of(session.run({tensor_of(kInt32, {x})})[0]), Values{expected});
    }
  };
  std::thread other(work, 1, 128);
  work(5, 160);
  other.join();
}

TEST(Session, RefusesInputsThatDoNotFit) {
  Session session = api::model_of("loop", doubling_loop()).session();
  EXPECT_TRUE(throws<InputError>("loop: the number of inputs must be 1", [&] { session.run({}); }));
  EXPECT_TRUE(throws<InputError>("loop: input 'x': the shape must be [1], but is [2]",
                                 [&] { session.run({tensor_of(kInt32, {1, 2})}); }));
  EXPECT_TRUE(
      throws<InputError>("threads", [] { api::model_of("", doubling_loop(), {.threads = 0}); }));
}

TEST(CustomOperator, CallsTheRegisteredFunctionOrNamesTheMissingOne) {
  graph::Graph graph;
  ops::Builder builder(graph);
  const ValueId x = builder.input("x", kInt8, {2}), y = graph.add({.type = {kInt32, {1}}});
  builder.add_unchecked({Op::kCustom,
                         {x},
                         {y},
                         {{attr::kOperatorName, "Pick"},
                          {attr::kDomainName, "vendor"},
                          {attr::kImplementationAttrs, "\1"}}});
  builder.output("y", y);
  const auto run = [&] {
    return api::model_of("", graph).session().run({tensor_of(kInt8, {5, 6})})[0];
  };
  EXPECT_TRUE(throws<UnsupportedError>("'Pick' of domain 'vendor'", run));

  register_custom_operator(
      "Pick", [](std::span<const TensorView> inputs, std::string_view attributes) {
        return std::vector{tensor_of(kInt32, {values_of(Tensor(inputs[0]))[attributes[0]]})};
      });
  EXPECT_EQ(values_of(run()), Values{6});
  register_custom_operator(
      "Pick", [](auto inputs, auto) { return std::vector{Tensor(inputs[0])}; }, "vendor");
  EXPECT_TRUE(throws<InputError>("result 0: the shape must be [1]", run));
  register_custom_operator("Pick", nullptr, "vendor");
  register_custom_operator("Pick", nullptr);
}

}  // namespace
}  // namespace assay::testing
