#include "formats/benchdnn/lower.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "api/model_state.h"
#include "base/text.h"
#include "formats/benchdnn/batch.h"
#include "graph/tensor_type.h"
#include "support/tensors.h"

namespace assay::formats::benchdnn {
namespace {

using testing::tensor_of;
using testing::Values;
using testing::values_of;

// The weights are drawn first. Every later draw is zeros, the middle of its range.
graph::Graph graph_of(std::string_view command, Values weights) {
  const bool names_driver = command.starts_with("--deconv") || command.starts_with("--matmul");
  const Driver& driver = driver_named(names_driver ? command.substr(2, 6) : "conv");
  std::vector<std::string> arguments;
  if (driver.has_images) arguments = {"--mb=1", "--dir=FWD_D"};
  for (const std::string_view word : split(command, " ")) arguments.emplace_back(word);
  return lower(read_batch(driver, arguments).problems.at(0), [&](DType dtype, const Shape& shape) {
    return tensor_of(dtype, std::exchange(weights, {}), shape);
  });
}

Values run(std::string_view command, const Values& weights, const std::vector<Values>& inputs,
           size_t output = 0) {
  const Model model =
      api::model_of("problem", graph_of(command, weights), {.engine = Engine::kReference});
  std::vector<Tensor> tensors;
  for (const TensorInfo& port : model.inputs()) {
    tensors.push_back(tensor_of(port.dtype, inputs.at(tensors.size()), port.shape));
  }
  return values_of(
      model.session().run(std::vector<TensorView>(tensors.begin(), tensors.end())).at(output));
}

TEST(BenchdnnLower, PadsCropsAndDilates) {
  const Values source = {1, 2, 3, 4, 5};
  EXPECT_EQ(run("ic1oc1iw5ow5kw2", {1, 10}, {source}), (Values{21, 32, 43, 54, 5}));
  EXPECT_EQ(run("ic1oc1iw5ow2kw2", {1, 10}, {source}), (Values{32, 43}));
  EXPECT_EQ(run("ic1oc1iw5kw2dw1sw2pw1", {1, 10}, {source}), (Values{20, 42, 4}));
}

TEST(BenchdnnLower, SpreadsEachInputOfADeconvolution) {
  const Values source = {1, 2, 3};
  EXPECT_EQ(run("--deconv ic1oc1iw3kw2", {1, 10}, {source}), (Values{1, 12, 23, 30}));
  EXPECT_EQ(run("--deconv ic1oc1iw3kw2sw3pw1", {1, 10}, {source}), (Values{10, 0, 2, 20, 0, 3}));
  EXPECT_EQ(run("--deconv ic1oc1iw3ow3kw2dw1", {1, 10}, {source}), (Values{2, 13, 20}));
  EXPECT_EQ(run("--deconv g2ic2oc4iw1kw1", {1, 2, 3, 4}, {{1, 10}}), (Values{1, 2, 30, 40}));
  EXPECT_EQ(
      run("--deconv --dt=u8:s8:s32 --attr-zero-points=src:common:1 ic1oc1iw3kw1sw2", {5}, {source}),
      (Values{0, 0, 5, 0, 10}));
}

// The weights are [output][tap][input], here 2 by 1 by 3.
TEST(BenchdnnLower, DerivesADeconvolution) {
  EXPECT_EQ(run("--deconv --dir=BWD_D ic3oc2iw1kw1", {1, 2, 3, 4, 5, 6}, {{1, 10}}),
            (Values{41, 52, 63}));
  EXPECT_EQ(run("--deconv --dir=BWD_W ic3oc2iw1kw1", {}, {{1, 10}, {1, 2, 3}}),
            (Values{1, 2, 3, 10, 20, 30}));
  EXPECT_EQ(run("--deconv --dir=BWD_D ic1oc1iw2kw2sw2", {1, 10}, {{1, 2, 3, 4}}), (Values{21, 43}));
  EXPECT_EQ(run("--deconv --dir=BWD_W ic1oc1iw2kw2sw2", {}, {{1, 2, 3, 4}, {1, 10}}),
            (Values{31, 42}));
}

TEST(BenchdnnLower, MultipliesMatrices) {
  const Values weights = {1, 2, 3, 4};
  EXPECT_EQ(run("--matmul 1x2:2x2", weights, {{1, 10}}), (Values{31, 42}));
  EXPECT_EQ(run("--matmul --wtag=ba 1x2:2x2", weights, {{1, 10}}), (Values{21, 43}));
  EXPECT_EQ(run("--matmul --dtag=ba 2x1:1x2", {1, 2}, {{1, 10}}), (Values{1, 10, 2, 20}));
  EXPECT_EQ(run("--matmul 1x1x2:2x2x1", weights, {{1, 10}}), (Values{21, 43}));
  EXPECT_EQ(run("--matmul --attr-post-ops=add:f32:1 2x1:1x2", {1, 2}, {{1, 10}, {100, 200}}),
            (Values{101, 102, 210, 220}));
  for (const std::string sizes : {"1x2:2x2", "1x1x2:2x2x1"}) {
    const std::string command =
        "--matmul --dt=s8:s8:s32 --attr-zero-points=src:common:200+wei:common:1 ";
    EXPECT_EQ(run(command + sizes, {1, 2, 2, 4}, {{0, 100}}), (Values{-100, -500})) << sizes;
  }
}

TEST(BenchdnnLower, FollowsTags) {
  EXPECT_EQ(run("--stag=ncw ic2oc1iw3kw1", {1, 10}, {{1, 2, 3, 4, 5, 6}}), (Values{41, 52, 63}));
  EXPECT_EQ(run("--dtag=abx ic1oc2iw3kw1", {1, 10}, {{1, 2, 3}}), (Values{1, 2, 3, 10, 20, 30}));
  EXPECT_EQ(run("--wtag=xba ic2oc2iw1kw1", {1, 2, 3, 4}, {{1, 10}}), (Values{31, 42}));
  EXPECT_EQ(run("--wtag=wigo g2ic2oc2iw2kw2", {1, 2, 3, 4}, {{1, 1, 10, 10}}), (Values{31, 42}));
  EXPECT_TRUE(testing::throws<UnsupportedError>("3 axes",
                                                [] { graph_of("--stag=nhwc ic1oc1iw1kw1", {}); }));
}

TEST(BenchdnnLower, RequantizesEightBitDestinations) {
  const std::string command =
      "--dt=u8:s8:u8 --attr-scales=src:common:0.5+dst:common:2 "
      "--attr-zero-points=src:common:10+dst:common:100 "
      "ic1oc1iw4kw1";
  EXPECT_EQ(run(command, {-3}, {{0, 10, 30, 255}}), (Values{108, 100, 85, 0}));
  const graph::Graph graph = graph_of(command, {});
  EXPECT_EQ(std::ranges::count(graph.main().nodes, Op::kRescale, &graph::Node::op), 1);
  EXPECT_EQ(std::ranges::count(graph.main().nodes, Op::kCast, &graph::Node::op), 0);
}

TEST(BenchdnnLower, TakesZeroPointsBeyondTheType) {
  EXPECT_EQ(run("--dt=s8:s8:s32 --attr-zero-points=src:common:135 ic1oc1iw2ow2kw2", {1, 2},
                {{-128, 127}}),
            (Values{-279, -8}));
  EXPECT_EQ(run("--dt=s8:s8:u8 --attr-zero-points=dst:common:-5 ic1oc1iw3kw1", {3}, {{1, 10, 127}}),
            (Values{0, 25, 255}));
}

TEST(BenchdnnLower, AppliesAttributesInBenchdnnsOrder) {
  // ((x * 4 * 0.5 + 0.5 * (old - 2)) * 3 + 1) / 2 + 7, rounded to even and saturated.
  EXPECT_EQ(
      run("--dt=s8:s8:u8 --attr-scales=wei:common:0.5+dst:common:2 --attr-zero-points=dst:common:7 "
          "--attr-post-ops=sum:0.5:2+linear:3:1 ic1oc1iw4kw1",
          {4}, {{1, -100, 100, 0}, {2, 2, 2, 202}}),
      (Values{10, 0, 255, 158}));
}

TEST(BenchdnnLower, BroadcastsOperandsByTheirMasks) {
  const auto with = [](const std::string& op, const std::vector<Values>& inputs) {
    return run("--attr-post-ops=" + op + " ic1oc2iw2kw1", {1, -1}, inputs);
  };
  const Values source = {2, 4};  // The sums are 2, -2, 4 and -4.
  EXPECT_EQ(with("sub:u8", {source, {200}}), (Values{-198, -202, -196, -204}));
  EXPECT_EQ(with("div:s8:per_oc", {source, {2, -4}}), (Values{1, 0.5, 2, 1}));
  EXPECT_EQ(with("mul:f32:4", {source, {1, 10}}), (Values{2, -2, 40, -40}));
  EXPECT_EQ(with("max:f32:per_tensor:abx", {source, {3, 0, 1, -9}}), (Values{3, 1, 4, -4}));
  EXPECT_EQ(with("prelu:per_oc", {source, {9, 0.5}}), (Values{2, -1, 4, -2}));
  EXPECT_EQ(with("le:f32", {source, {2}}), (Values{1, 1, 0, 1}));
  EXPECT_EQ(with("ne:f32", {source, {2}}), (Values{0, 1, 1, 1}));
  EXPECT_EQ(with("select:f32", {source, {7}, {1, 0, 0, -1}}), (Values{2, 7, 7, -4}));
}

TEST(BenchdnnLower, EltwiseFollowsOneDnnsFormulas) {
  const std::pair<std::string, double (*)(double)> functions[] = {
      {"abs", [](double x) { return std::abs(x); }},
      {"abs+sqrt_dst", [](double x) { return std::sqrt(std::abs(x)); }},
      {"square+log", [](double x) { return std::log(x * x); }},
      {"clip_v2:-1:2", [](double x) { return std::clamp(x, -1.0, 2.0); }},
      {"elu:0.5", [](double x) { return x > 0 ? x : 0.5 * std::expm1(x); }},
      {"clip:-9:9+exp", [](double x) { return std::exp(std::min(x, 9.0)); }},
      {"gelu_erf", [](double x) { return x / 2 * std::erfc(-x / std::sqrt(2)); }},
      {"gelu_tanh",
       [](double x) { return x / 2 * (1 + std::tanh(0.7978845608 * (x + 0.044715 * x * x * x))); }},
      {"hardsigmoid:0.25:0.5", [](double x) { return std::clamp(x / 4 + 0.5, 0.0, 1.0); }},
      {"hardswish:0.25:0.5", [](double x) { return x * std::clamp(x / 4 + 0.5, 0.0, 1.0); }},
      {"logistic", [](double x) { return 1 / (1 + std::exp(-x)); }},
      {"mish", [](double x) { return x * std::tanh(std::log1p(std::exp(x))); }},
      {"pow:2:3", [](double x) { return 2 * x * x * x; }},
      {"eltwise_relu", [](double x) { return std::max(x, 0.0); }},
      {"relu:-2", [](double x) { return x > 0 ? x : -2 * x; }},
      {"round", [](double x) { return std::nearbyint(x); }},
      {"soft_relu:-2", [](double x) { return std::log1p(std::exp(-2 * x)) / -2; }},
      {"swish:2", [](double x) { return x / (1 + std::exp(-2 * x)); }},
      {"tanh", [](double x) { return std::tanh(x); }},
  };
  const Values source = {-3, -0.5, 0.25, 2.5, 100};
  for (const auto& [op, function] : functions) {
    const Values results = run(fmt::format("--attr-post-ops={} ic1oc1iw5kw1", op), {1}, {source});
    for (size_t i = 0; i < source.size(); ++i) {
      const double expected = function(source[i]);
      EXPECT_NEAR(results[i], expected, 1e-6 * (1 + std::abs(expected)))
          << op << " of " << source[i];
    }
  }
}

TEST(BenchdnnLower, ComputesGradients) {
  EXPECT_EQ(run("--dir=BWD_D ic1oc1iw5kw2sw2", {1, 10}, {{2, 3}}), (Values{2, 20, 3, 30, 0}));
  const std::vector<Values> inputs = {{1, 10}, {1, 2, 3, 4, 5}};
  EXPECT_EQ(run("--dir=BWD_WB ic1oc1iw5kw2sw2", {}, inputs), (Values{31, 42}));
  EXPECT_EQ(run("--dir=BWD_WB ic1oc1iw5kw2sw2", {}, inputs, 1), (Values{11}));
}

}  // namespace
}  // namespace assay::formats::benchdnn
