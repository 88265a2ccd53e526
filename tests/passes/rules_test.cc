// Each rule keeps the results of seeded random graphs, and does what it is for on many of them.
#include "passes/rules.h"

#include "support/rewrites.h"

namespace assay::passes {
namespace {

using namespace testing;
using enum DType;

void check(std::initializer_list<Rewriter::Rule> rules, Op victim,
           FunctionRef<ValueId(RandomGraph&)> build) {
  check_rewrite([&](Graph& graph) { Rewriter::apply(graph, rules); }, victim, build);
}

TEST(Rules, DropNoOp) {
  check({drop_no_op}, Op::kClamp, [](RandomGraph& g) {
    ValueId x = g.input(g.random.pick({kInt8, kInt8, kInt16, kFloat32}), g.shape(2, 30));
    for (int i = 0; i < 4; ++i)
      x = g.sometimes_output(g.random.one_in(2) ? g.clamp(x) : g.slice(x));
    return x;
  });
}

TEST(Rules, MergeSlices) {
  check({merge_slices}, Op::kSlice, [](RandomGraph& g) {
    return g.slice(g.sometimes_output(g.slice(g.slice(g.input(kInt8, g.shape(3))))));
  });
}

TEST(Rules, MergeTransposes) {
  check({merge_transposes}, Op::kTranspose, [](RandomGraph& g) {
    const int64_t rank = g.random.between(1, 5);
    ValueId x = g.input(kInt16, g.shape(rank, 4));
    for (int i = 0; i < 3; ++i) x = g.sometimes_output(g.builder.transpose(x, g.permutation(rank)));
    return x;
  });
}

TEST(Rules, SinkTransposes) {
  check({sink_transposes, merge_transposes}, Op::kTranspose, [](RandomGraph& g) {
    const std::vector<int64_t> axes = g.permutation(3);
    const auto operand = [&](const Shape& shape) {
      return g.sometimes_output(g.builder.transpose(g.input(kInt32, shape),
                                                    g.random.one_in(5) ? g.permutation(3) : axes));
    };
    const int64_t side = g.random.pick({4, 4, 1});
    const ValueId a = operand({side, 4, g.random.pick({4, 4, 1})});
    Shape other = g.builder.shape(g.graph.main().inputs[0]);
    if (g.random.one_in(2)) other[1] = 1;
    const ValueId b = operand(other);
    ValueId x = g.builder.add(Op::kSub, {a, b}, kInt32);
    if (g.random.one_in(2)) {
      std::vector<Scale> scales(g.builder.shape(x).back());
      for (Scale& scale : scales) scale = g.scale(g.random.pick({-13, -14, -15}));
      x = g.builder.rescale(x, kInt8, {.scales = scales});
      g.graph.main().nodes.back().attributes.set(attr::kPerChannel, true);
    } else {
      x = g.rescale(x, kInt8, -14);
    }
    return g.builder.transpose(g.clamp(x), g.permutation(3));
  });
}

TEST(Rules, MergePadIntoConvolution) {
  check({merge_pad_into_convolution}, Op::kPad, [](RandomGraph& g) {
    const DType dtype = g.random.pick({kInt8, kInt8, kFloat32});
    Shape padding(8);
    for (int i = 0; i < 8; ++i)
      padding[i] = i / 2 == 1 || i / 2 == 2 ? g.random.between(0, 3) : g.random.one_in(20);
    const ValueId x = g.input(dtype, {1, g.random.pick({4, 4, 1}), 5, g.random.pick({2, 1})});
    const ValueId value = g.builder.integer(dtype, g.random.pick({-7, -7, -7, 0}));
    return convolve(g, g.builder.add(Op::kPad, {x, g.builder.shape_operand(padding), value}, dtype),
                    -7, g.random.between(0, 1));
  });
}

TEST(Rules, Tabulate) {
  check({tabulate}, Op::kRescale, [](RandomGraph& g) {
    const ValueId x = g.input(kInt8, {g.random.pick({30, 1}), 40});
    ValueId gate = g.random.one_in(5) ? g.input(kInt8, {1, 40}) : g.clamp(x);
    gate = g.sometimes_output(g.builder.add(Op::kTable, {gate, g.constant(kInt8, {256})}, kInt8));
    const ValueId wide = g.sometimes_output(g.rescale(x, kInt32, 0));
    ValueId y = g.builder.add(
        Op::kMul, {wide, g.rescale(gate, kInt32, 1), g.builder.integer(kInt8, 0)}, kInt32);
    y = g.builder.add(Op::kAdd, {y, g.constant(kInt32, {1, g.random.pick({1, 1, 1, 40})}, 999)},
                      kInt32);
    return g.clamp(g.rescale(g.sometimes_output(g.rescale(y, kInt8, -8)), kInt8, 0));
  });
}

TEST(Rules, TabulateLeavesWhatIsUndefinedForSomeInput) {
  RandomGraph g(1);
  const ValueId divisor = g.builder.cast(g.input(kInt8, {4}), kInt32);
  g.output(g.builder.cast(
      g.builder.add(Op::kIntdiv, {g.builder.integer(kInt32, 100), divisor}, kInt32), kInt8));
  Rewriter::apply(g.graph, {tabulate});
  EXPECT_EQ(count_of(g.graph, Op::kTable), 0);
}

TEST(Rules, DetectOnBytes) {
  check({detect_on_bytes}, Op::kCast, [](RandomGraph& g) {
    const int64_t anchors = g.random.between(1, 30), classes = g.random.between(1, 50);
    const ValueId bytes = g.input(kInt8, {1, anchors, classes + g.random.between(0, 1)});
    // A negative factor reverses the order, and zero makes all scores tie.
    ValueId scores = g.builder.add(Op::kMul,
                                   {g.builder.cast(bytes, kFloat32),
                                    g.constant(kFloat32, {1, 1, 1}), g.builder.integer(kInt8, 0)},
                                   kFloat32);
    scores = g.sometimes_output(g.clamp(scores));
    graph::Node node{Op::kDetectionPostprocess,
                     {g.input(kFloat32, {1, anchors, 4}), scores, g.input(kFloat32, {anchors, 4})}};
    for (const auto& key :
         {attr::kMaxDetections, attr::kMaxClassesPerDetection, attr::kDetectionsPerClass}) {
      node.attributes.set(key, g.random.between(1, 6));
    }
    for (const auto& key : {attr::kNmsScoreThreshold, attr::kNmsIouThreshold, attr::kYScale,
                            attr::kXScale, attr::kHScale, attr::kWScale}) {
      node.attributes.set(key, g.random.real(0.2, 1));
    }
    node.attributes.set(attr::kNumClasses, classes);
    node.attributes.set(attr::kUseRegularNms, g.random.between(0, 1));
    for (int i = 0; i < 4; ++i) node.outputs.push_back(g.builder.result(kFloat32));
    g.builder.add(node);
    for (int i = 1; i < 4; ++i) g.output(node.outputs[i]);
    return node.outputs[0];
  });
}

TEST(Rules, ReduceBooleansAsIntegers) {
  check({reduce_booleans_as_integers}, Op::kReduceAny, [](RandomGraph& g) {
    return g.builder.add(g.random.pick({Op::kReduceAll, Op::kReduceAny}),
                         {g.input(kBool, g.shape(3, 4))}, kBool,
                         {{attr::kAxis, g.random.between(0, 2)}});
  });
}

TEST(Rules, WidenNarrowFloats) {
  for (int seed = 0; seed < 40; ++seed) {
    RandomGraph g(seed);
    const DType dtype = g.random.pick({kFloat16, kBFloat16});
    const Op op = g.random.pick({Op::kReduceSum, Op::kReduceMax, Op::kArgmax});
    g.output(g.builder.add(
        op, {g.input(dtype, g.shape(3))}, op == Op::kArgmax ? kInt32 : dtype,
        {{attr::kAxis, g.random.between(0, 2)}, {attr::kNanMode, NanMode::kPropagate}}));
    Graph rewritten = g.graph;
    Rewriter::apply(rewritten, {widen_narrow_floats});
    EXPECT_EQ(rewritten.values[rewritten.main().nodes[1].inputs[0]].type.dtype, kFloat32);
    EXPECT_EQ(results(rewritten, g.inputs), results(g.graph, g.inputs));
  }
}

}  // namespace
}  // namespace assay::passes
