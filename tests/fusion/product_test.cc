#include "fusion/product.h"

#include "fusion/regroup.h"
#include "support/rewrites.h"

namespace assay::fusion {
namespace {

using namespace testing;
using enum DType;

TEST(Regroup, KeepsTheResultsOfSlicedConvolutions) {
  check_rewrite([](Graph& graph) { regroup_convolutions(graph); }, Op::kConv2d,
                [](RandomGraph& g) {
                  const DType dtype = g.random.pick({kInt8, kInt8, kFloat32});
                  const int64_t groups = g.random.between(2, 4);
                  const int64_t width = g.random.pick({2, 1});
                  const ValueId x = g.input(dtype, {2, 4, 5, width * groups + g.random.one_in(12)});
                  const auto deviation = [&] { return int64_t{g.random.one_in(25)}; };
                  std::vector<ValueId> parts;
                  for (int64_t group = 0; group < groups; ++group) {
                    const ValueId slice = g.builder.slice(
                        x, {0, 0, 0, std::max<int64_t>(width * group - deviation(), 0)},
                        {2, 4, 5, width});
                    ValueId part = convolve(g, slice, 5 + deviation(), 1);
                    if (dtype == kInt8) {
                      ops::RescaleSpec spec{.scales = {g.scale(-8), g.scale(-8), g.scale(-9)},
                                            .output_zp = deviation()};
                      if (g.random.one_in(3)) spec.scales.resize(1);
                      part = g.builder.rescale(part, kInt8, spec);
                    }
                    parts.push_back(part);
                  }
                  return g.builder.add(Op::kConcat, parts, dtype, {{attr::kAxis, 3}});
                });
}

// SLICE, CONV2D, RESCALE, CLAMP, and the sum with a second input. Returns the CLAMP's output.
ValueId build_block(RandomGraph& g) {
  ops::Builder& b = g.builder;
  const ValueId cropped = b.slice(g.input(kInt8, {1, 6, 6, 2}), {0, 1, 0, 0}, {1, 5, 6, 2});
  const ValueId y =
      b.clamp(b.rescale(convolve(g, cropped, 3, 0), kInt8, {.scales = {{5, 9}}}), -7, 90);
  const ValueId ours = g.rescale(y, kInt32, 10);
  const ValueId other = g.rescale(g.input(kInt8, b.shape(y)), kInt32, 10);
  g.output(g.rescale(b.add(Op::kSub, {other, ours}, kInt32), kInt8, -11));
  return y;
}

TEST(Product, DescribesAllThatSurroundsAConvolution) {
  RandomGraph g(1);
  build_block(g);
  const Product product = match_product({g.graph, g.graph.main()}, 1);
  ASSERT_TRUE(product.crop && product.rescale && product.clamp && product.residual);
  EXPECT_EQ(product.crop->start, (Shape{0, 1, 0, 0}));
  EXPECT_EQ(product.rescale->spec.scales, std::vector(3, Scale{5, 9}));
  EXPECT_EQ(product.clamp->bounds.min, -7);
  EXPECT_EQ(product.clamp->bounds.max, 90);
  EXPECT_EQ(product.residual->other, g.graph.main().inputs[1]);
  EXPECT_EQ(product.residual->output, g.graph.main().outputs[0]);
  EXPECT_EQ(product.residual->quantized->op, Op::kSub);
}

TEST(Product, StopsAtAnOutputAndAtACheckedNode) {
  RandomGraph g(1);
  g.output(build_block(g));
  const Product to_output = match_product({g.graph, g.graph.main()}, 1);
  EXPECT_TRUE(to_output.clamp && !to_output.residual);
  g.graph.main().nodes[2].is_checked = true;
  EXPECT_FALSE(match_product({g.graph, g.graph.main()}, 1).rescale);
}

}  // namespace
}  // namespace assay::fusion
