#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <new>

#include "api/model_state.h"
#include "support/random_graph.h"

namespace {
std::atomic<int64_t> allocations = 0;
}

// The array forms call these. A sanitizer's own forms do not, so `nothrow` is replaced as well.
void* operator new(size_t bytes, const std::nothrow_t&) noexcept {
  ++allocations;
  return std::malloc(bytes);
}
void* operator new(size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { operator delete(memory); }

namespace assay {
namespace {

using enum DType;

int64_t allocations_of(FunctionRef<void()> work) {
  const int64_t before = allocations;
  work();
  return allocations - before;
}

TEST(Run, AllocatesOnlyItsOutputs) {
  testing::RandomGraph g(1);
  ops::Builder& b = g.builder;
  const graph::ValueId zero = b.integer(kInt8, 0);
  graph::ValueId x = b.transpose(g.input(kInt8, {1, 16, 64, 64}), {0, 2, 3, 1});
  x = b.add(Op::kConv2d,
            {x, g.constant(kInt8, {16, 3, 3, 16}), g.constant(kInt32, {16}), zero, zero}, kInt32,
            {{attr::kPad, Shape{1, 1, 1, 1}},
             {attr::kStride, Shape{1, 1}},
             {attr::kDilation, Shape{1, 1}},
             {attr::kAccType, kInt32}});
  x = b.cast(g.rescale(x, kInt8, -12), kFloat32);
  g.output(b.add(Op::kReduceProduct, {x}, kFloat32, {{attr::kAxis, 3}}));  // A reference loop.

  const std::vector<TensorView> inputs = {g.inputs[0]};
  for (const int threads : {1, 2}) {
    Session session = api::model_of("graph", g.graph, {.threads = threads}).session();
    const std::vector<Tensor> first = session.run(inputs);
    std::vector<Tensor> copy;
    const int64_t of_outputs = allocations_of([&] { copy = first; });
    EXPECT_GT(of_outputs, 0);
    EXPECT_EQ(allocations_of([&] { session.run(inputs); }), of_outputs);
    const std::vector<MutableTensorView> outputs = {copy[0].mutable_view()};
    EXPECT_EQ(allocations_of([&] { session.run_into(inputs, outputs); }), 0);
  }
}

}  // namespace
}  // namespace assay
