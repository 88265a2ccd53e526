// Each rule keeps the results of seeded random graphs, and does what it is for on many of them.
#include "passes/rules.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/function_ref.h"
#include "ops/validate.h"
#include "passes/passes.h"
#include "support/random_graph.h"

namespace assay::passes {
namespace {

using graph::Graph;
using graph::ValueId;
using testing::RandomGraph;
using enum DType;

// By the reference loops.
std::vector<std::pair<std::string, std::string>> results(Graph graph,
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

int64_t count_of(const Graph& graph, std::string_view op) {
  return std::ranges::count(graph.main().nodes, op, &graph::Node::op);
}

// `build` returns an output. A good share of its graphs must come to have fewer `victim` nodes.
void check(std::initializer_list<Rewriter::Rule> rules, std::string_view victim,
           FunctionRef<ValueId(RandomGraph&)> build) {
  constexpr int kSeeds = 200;
  int improved = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    RandomGraph g(seed);
    g.output(build(g));
    Graph rewritten = g.graph;
    Rewriter::apply(rewritten, rules);
    remove_dead_nodes(rewritten);
    ASSERT_EQ(results(rewritten, g.inputs), results(g.graph, g.inputs)) << "seed " << seed;
    if (count_of(rewritten, victim) < count_of(g.graph, victim)) ++improved;
  }
  EXPECT_GT(improved, kSeeds / 5);
}

TEST(Rules, DropNoOp) {
  check({drop_no_op}, "CLAMP", [](RandomGraph& g) {
    ValueId x = g.input(g.random.pick({kInt8, kInt8, kInt16, kFloat32}), g.shape(2, 30));
    for (int i = 0; i < 4; ++i)
      x = g.sometimes_output(g.random.one_in(2) ? g.clamp(x) : g.slice(x));
    return x;
  });
}

TEST(Rules, MergeSlices) {
  check({merge_slices}, "SLICE", [](RandomGraph& g) {
    return g.slice(g.sometimes_output(g.slice(g.slice(g.input(kInt8, g.shape(3))))));
  });
}

TEST(Rules, MergeTransposes) {
  check({merge_transposes}, "TRANSPOSE", [](RandomGraph& g) {
    const int64_t rank = g.random.between(1, 5);
    ValueId x = g.input(kInt16, g.shape(rank, 4));
    for (int i = 0; i < 3; ++i) x = g.sometimes_output(g.builder.transpose(x, g.permutation(rank)));
    return x;
  });
}

TEST(Rules, SinkTransposes) {
  check({sink_transposes, merge_transposes}, "TRANSPOSE", [](RandomGraph& g) {
    const std::vector<int64_t> axes = g.permutation(3);
    const auto operand = [&](const Shape& shape) {
      return g.sometimes_output(g.builder.transpose(g.input(kInt32, shape),
                                                    g.random.one_in(5) ? g.permutation(3) : axes));
    };
    const ValueId a = operand({4, 4, 4});
    ValueId x = g.builder.add("SUB", {a, operand({4, g.random.pick({1, 4}), 4})}, kInt32);
    x = g.random.one_in(3)
            ? g.builder.rescale(
                  x, kInt8, {.scales = {g.scale(-13), g.scale(-14), g.scale(-15), g.scale(-16)}})
            : g.rescale(x, kInt8, -14);
    return g.builder.transpose(g.clamp(x), g.permutation(3));
  });
}

ValueId convolve(RandomGraph& g, ValueId x, int64_t zero_point, int64_t pad) {
  ops::Builder& b = g.builder;
  const DType dtype = b.dtype(x);
  const DType sum = is_float(dtype) ? dtype : kInt32;
  return b.add("CONV2D",
               {x, g.constant(dtype, {3, 2, 2, b.shape(x)[3]}), g.constant(sum, {3}, 1000),
                b.integer(dtype, is_float(dtype) ? 0 : zero_point), b.integer(dtype, 0)},
               sum,
               {{"pad", Shape{pad, 0, 1, pad}},
                {"stride", Shape{1, 1}},
                {"dilation", Shape{1, 1}},
                {"acc_type", sum}});
}

TEST(Rules, MergePadIntoConvolution) {
  check({merge_pad_into_convolution}, "PAD", [](RandomGraph& g) {
    const DType dtype = g.random.pick({kInt8, kInt8, kFloat32});
    Shape padding(8);
    for (int i = 0; i < 8; ++i)
      padding[i] = i / 2 == 1 || i / 2 == 2 ? g.random.between(0, 3) : g.random.one_in(20);
    const ValueId x = g.input(dtype, {1, 4, 5, 2});
    const ValueId value = g.builder.integer(dtype, g.random.pick({-7, -7, -7, 0}));
    return convolve(g, g.builder.add("PAD", {x, g.builder.shape_operand(padding), value}, dtype),
                    -7, g.random.between(0, 1));
  });
}

TEST(Rules, RegroupConvolutions) {
  check({regroup_convolutions}, "CONV2D", [](RandomGraph& g) {
    const DType dtype = g.random.pick({kInt8, kInt8, kFloat32});
    const int64_t groups = g.random.between(2, 4);
    const ValueId x = g.input(dtype, {2, 4, 5, 2 * groups + g.random.one_in(12)});
    const auto deviation = [&] { return int64_t{g.random.one_in(25)}; };
    std::vector<ValueId> parts;
    for (int64_t group = 0; group < groups; ++group) {
      const ValueId slice = g.builder.slice(
          x, {0, 0, 0, std::max<int64_t>(2 * group - deviation(), 0)}, {2, 4, 5, 2});
      ValueId part = convolve(g, slice, 5 + deviation(), 1);
      if (dtype == kInt8) {
        ops::RescaleSpec spec{.scales = {g.scale(-8), g.scale(-8), g.scale(-9)},
                              .output_zp = deviation()};
        if (g.random.one_in(3)) spec.scales.resize(1);
        part = g.builder.rescale(part, kInt8, spec);
      }
      parts.push_back(part);
    }
    return g.builder.add("CONCAT", parts, dtype, {{"axis", 3}});
  });
}

TEST(Rules, Tabulate) {
  check({tabulate}, "RESCALE", [](RandomGraph& g) {
    const ValueId x = g.input(kInt8, {30, 40});
    ValueId gate = g.random.one_in(5) ? g.input(kInt8, {1, 40}) : g.clamp(x);
    gate = g.sometimes_output(g.builder.add("TABLE", {gate, g.constant(kInt8, {256})}, kInt8));
    const ValueId wide = g.sometimes_output(g.rescale(x, kInt32, 0));
    ValueId y = g.builder.add(
        "MUL", {wide, g.rescale(gate, kInt32, 1), g.builder.integer(kInt8, 0)}, kInt32);
    y = g.builder.add("ADD", {y, g.constant(kInt32, {1, g.random.pick({1, 1, 1, 40})}, 999)},
                      kInt32);
    return g.clamp(g.rescale(g.sometimes_output(g.rescale(y, kInt8, -8)), kInt8, 0));
  });
}

TEST(Rules, TabulateLeavesWhatIsUndefinedForSomeInput) {
  RandomGraph g(1);
  const ValueId divisor = g.builder.cast(g.input(kInt8, {4}), kInt32);
  g.output(g.builder.cast(
      g.builder.add("INTDIV", {g.builder.integer(kInt32, 100), divisor}, kInt32), kInt8));
  Rewriter::apply(g.graph, {tabulate});
  EXPECT_EQ(count_of(g.graph, "TABLE"), 0);
}

TEST(Rules, DetectOnBytes) {
  check({detect_on_bytes}, "CAST", [](RandomGraph& g) {
    const int64_t anchors = g.random.between(1, 30), classes = g.random.between(1, 50);
    const ValueId bytes = g.input(kInt8, {1, anchors, classes + g.random.between(0, 1)});
    // A negative factor reverses the order, and zero makes all scores tie.
    ValueId scores = g.builder.add("MUL",
                                   {g.builder.cast(bytes, kFloat32),
                                    g.constant(kFloat32, {1, 1, 1}), g.builder.integer(kInt8, 0)},
                                   kFloat32);
    scores = g.sometimes_output(g.clamp(scores));
    graph::Node node{"DETECTION_POSTPROCESS",
                     {g.input(kFloat32, {1, anchors, 4}), scores, g.input(kFloat32, {anchors, 4})}};
    for (const char* name :
         {"max_detections", "max_classes_per_detection", "detections_per_class"}) {
      node.attributes.set(name, g.random.between(1, 6));
    }
    for (const char* name :
         {"nms_score_threshold", "nms_iou_threshold", "y_scale", "x_scale", "h_scale", "w_scale"}) {
      node.attributes.set(name, g.random.real(0.2, 1));
    }
    node.attributes.set("num_classes", classes);
    node.attributes.set("use_regular_nms", g.random.between(0, 1));
    for (int i = 0; i < 4; ++i) node.outputs.push_back(g.builder.result(kFloat32));
    g.builder.add(node);
    for (int i = 1; i < 4; ++i) g.output(node.outputs[i]);
    return node.outputs[0];
  });
}

TEST(Rules, ReduceBooleansAsIntegers) {
  check({reduce_booleans_as_integers}, "REDUCE_ANY", [](RandomGraph& g) {
    return g.builder.add(g.random.pick({"REDUCE_ALL", "REDUCE_ANY"}),
                         {g.input(kBool, g.shape(3, 4))}, kBool,
                         {{"axis", g.random.between(0, 2)}});
  });
}

TEST(Rules, WidenNarrowFloats) {
  for (int seed = 0; seed < 40; ++seed) {
    RandomGraph g(seed);
    const DType dtype = g.random.pick({kFloat16, kBFloat16});
    const std::string op = g.random.pick({"REDUCE_SUM", "REDUCE_MAX", "ARGMAX"});
    g.output(g.builder.add(op, {g.input(dtype, g.shape(3))}, op == "ARGMAX" ? kInt32 : dtype,
                           {{"axis", g.random.between(0, 2)}, {"nan_mode", "PROPAGATE"}}));
    Graph rewritten = g.graph;
    Rewriter::apply(rewritten, {widen_narrow_floats});
    EXPECT_EQ(rewritten.values[rewritten.main().nodes[1].inputs[0]].type.dtype, kFloat32);
    EXPECT_EQ(results(rewritten, g.inputs), results(g.graph, g.inputs));
  }
}

}  // namespace
}  // namespace assay::passes
