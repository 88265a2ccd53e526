// Holds a rewrite against the reference loops, on seeded random graphs.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "base/function_ref.h"
#include "ops/validate.h"
#include "passes/passes.h"
#include "support/random_graph.h"

namespace assay::testing {

using graph::Graph;
using graph::ValueId;

/// By the reference loops.
inline std::vector<std::pair<std::string, std::string>> results(Graph graph,
                                                                const std::vector<Tensor>& inputs) {
  ops::validate(graph);
  for (size_t i = 0; i < inputs.size(); ++i) {
    graph.values[graph.main().inputs[i]].data = Bytes::copy_of(inputs[i].bytes());
  }
  for (const graph::Node& node : graph.main().nodes) ops::evaluate(graph, node);
  std::vector<std::pair<std::string, std::string>> outputs;
  for (const ValueId output : graph.main().outputs) {
    outputs.emplace_back(to_string(graph.values[output].type), graph.values[output].data.text());
  }
  return outputs;
}

inline int64_t count_of(const Graph& graph, Op op) {
  return std::ranges::count(graph.main().nodes, op, &graph::Node::op);
}

/// `build` returns an output. A good share of its graphs must come to have fewer `victim` nodes.
inline void check_rewrite(FunctionRef<void(Graph&)> rewrite, Op victim,
                          FunctionRef<ValueId(RandomGraph&)> build) {
  constexpr int kSeeds = 200;
  int improved = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    RandomGraph g(seed);
    g.output(build(g));
    Graph rewritten = g.graph;
    rewrite(rewritten);
    passes::remove_dead_nodes(rewritten);
    ASSERT_EQ(results(rewritten, g.inputs), results(g.graph, g.inputs)) << "seed " << seed;
    if (count_of(rewritten, victim) < count_of(g.graph, victim)) ++improved;
  }
  EXPECT_GT(improved, kSeeds / 5);
}

inline ValueId convolve(RandomGraph& g, ValueId x, int64_t zero_point, int64_t pad) {
  ops::Builder& b = g.builder;
  const DType dtype = b.dtype(x);
  const DType sum = is_float(dtype) ? dtype : DType::kInt32;
  return b.add(Op::kConv2d,
               {x, g.constant(dtype, {3, 2, 2, b.shape(x)[3]}), g.constant(sum, {3}, 1000),
                b.integer(dtype, is_float(dtype) ? 0 : zero_point), b.integer(dtype, 0)},
               sum,
               {{attr::kPad, Shape{pad, 0, 1, pad}},
                {attr::kStride, Shape{1, 1}},
                {attr::kDilation, Shape{1, 1}},
                {attr::kAccType, sum}});
}

}  // namespace assay::testing
