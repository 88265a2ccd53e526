#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>

#include "base/sizes.h"
#include "kernels/conv/plain_convolution.h"
#include "support/targets.h"

namespace assay::testing {
namespace {

using kernels::ConvAxis;
using kernels::ConvGeometry;
using kernels::Element;

using Counts = std::map<std::string_view, int>;

ConvAxis same_padding(int64_t size, int64_t kernel, int64_t dilation = 1) {
  return {size, size, kernel, 1, dilation, kernel / 2 * dilation};
}

ConvGeometry square(int64_t size, int64_t kernel, int64_t inputs, int64_t outputs) {
  return {.axes = {ConvAxis{}, same_padding(size, kernel), same_padding(size, kernel)},
          .inputs = inputs,
          .outputs = outputs};
}

ConvGeometry random_geometry(Random& random) {
  ConvGeometry geometry{.batch = random.pick({1, 1, 2})};
  const int rank = random.pick({1, 2, 2, 2, 3});
  for (int i = 3 - rank; i < 3; ++i) geometry.axes[i] = random_axis(random, 36 / rank / rank + 3);
  const auto channels = [&] { return random.between(1, random.pick({4, 20, 40})); };
  geometry.inputs = channels();
  geometry.outputs = channels();
  const bool depthwise = random.one_in(3);
  if (depthwise) {
    geometry.groups = random.between(2, 70);
    geometry.inputs = 1;
    geometry.outputs = random.pick({1, 1, 1, 2, 3});
  } else if (random.one_in(5)) {
    geometry.groups = random.between(2, 3);
  }
  if (random.one_in(2)) return geometry;
  // Several variants take only 3x3 kernels.
  geometry.axes[0] = {};
  const int64_t stride = random.pick({1, 1, 2});
  for (int i = 1; i < 3; ++i) {
    ConvAxis& axis = geometry.axes[i];
    axis = same_padding(random.between(2, 14), 3, random.pick({1, 1, 1, 2, 3}));
    axis.padding += random.pick({-1, 0, 0, 0, 0, 1});
    axis.stride = random.one_in(8) ? 3 - stride : stride;
    axis.output = divide_up(axis.output, axis.stride);
  }
  if (!depthwise) geometry.inputs += random.pick({0, 31});
  return geometry;
}

// Scales that leave most results inside the output's range, and at times any scale at all.
kernels::Requantization random_requantization(Random& random, const ConvolutionCase& test) {
  const bool wide = test.problem.sum_bits == 48;
  const Element output = test.problem.output;
  const auto limit = static_cast<int32_t>((int64_t{1} << (8 * bytes_of(output) - 1)) - 1);
  kernels::Requantization rule{.min = -limit - 1, .max = limit};
  if (!wide) rule.rounding = random.pick({Rounding::kSingle, Rounding::kDouble});
  if (output == Element::kInt8)
    rule.zero_point = random.pick({0, -128, static_cast<int>(random.between(-128, 127))});
  if (random.one_in(2)) rule.min = rule.zero_point;
  if (random.one_in(3)) rule.max = random.between(rule.min, limit);
  const bool any = output != Element::kInt32 && random.one_in(4);
  for (int64_t i = 0; i < test.problem.geometry.output_channels(); ++i) {
    const int bits = wide || (any && random.one_in(2)) ? 15 : 31;
    const int64_t top = int64_t{1} << bits;
    // A power of two makes ties common.
    const int64_t multiplier =
        random.one_in(4) ? top / 2 : random.between(any ? 0 : top / 2, top - 1);
    const int64_t shift = any ? random.between(2, 62) : bits + random.between(6, 11);
    rule.scales.push_back({static_cast<int32_t>(multiplier), static_cast<int32_t>(shift)});
  }
  if (random.one_in(4)) std::ranges::fill(rule.scales, Scale(rule.scales.back()));
  return rule;
}

void fill_with_extremes(Random& random, RandomArray& operand) {
  const double limit = operand.element == Element::kInt8 ? 128 : 32768;
  const int kind = random.between(0, 2);
  for (double& value : operand.values) {
    value = kind == 0 || (kind == 1 && random.one_in(2)) ? -limit : limit - 1;
  }
}

// As in a trained network, where most inputs lie near the zero point.
void draw_to_zero_point(Random& random, ConvolutionCase& test) {
  const int32_t zero_point = test.problem.input_zero_point;
  const int divisor = random.pick({2, 3, 5, 9, 20});
  const int rarity = random.pick({8, 40, 1000});
  for (double& input : test.input.values) {
    if (!random.one_in(rarity)) input = zero_point + std::trunc((input - zero_point) / divisor);
  }
}

// Gives some channels only weights that add nothing.
void kill_channels(Random& random, ConvolutionCase& test) {
  const ConvGeometry& geometry = test.problem.geometry;
  const kernels::WeightLayout& layout = test.problem.layout;
  for (const auto& [channels, stride] :
       {std::pair{geometry.inputs, layout.input}, {geometry.outputs, layout.output}}) {
    const int survival = random.pick({1, 2, 5, 1000});
    std::vector<bool> is_dead(channels);
    for (int64_t i = 0; i < channels; ++i) is_dead[i] = !random.one_in(survival);
    for (int64_t i = 0; i < std::ssize(test.weights.values); ++i) {
      if (is_dead[i / stride % channels]) test.weights.values[i] = test.problem.weight_zero_point;
    }
  }
}

ConvolutionCase random_case(Random& random, const ConvGeometry& geometry, Element input) {
  ConvolutionCase test = ConvolutionCase::make(random, geometry, input);
  kernels::Convolution& problem = test.problem;
  test.constant_weights = !random.one_in(5);
  problem.threads = random.pick({1, 2, 3});
  if (random.one_in(3)) problem.layout = kernels::WeightLayout::outputs_last(geometry);
  if (random.one_in(8)) problem.bias.clear();
  if (problem.is_float()) {
    problem.local_bound = random.one_in(4);
    if (random.one_in(2)) problem.min = 0;
    if (random.one_in(3)) problem.max = 1.5;
    if (random.one_in(3)) problem.output = Element::kFloat32;
    return test;
  }
  const auto zero_point = [&] {
    return random.pick({-128, 127, static_cast<int>(random.between(-128, 127))});
  };
  if (input == Element::kInt8 && !random.one_in(4)) problem.input_zero_point = zero_point();
  if (random.one_in(4)) problem.weight_zero_point = zero_point();
  if (input == Element::kInt16 && random.one_in(4)) {
    problem.sum_bits = 32;
    problem.output = Element::kInt32;
  }
  if (random.one_in(6)) fill_with_extremes(random, test.input);
  if (random.one_in(6)) fill_with_extremes(random, test.weights);
  if (random.one_in(2)) draw_to_zero_point(random, test);
  if (random.one_in(4)) {
    for (double& weight : test.weights.values) weight = std::floor(weight / random.between(1, 9));
  }
  if (!random.one_in(3)) {
    problem.output = random.pick({input, input, Element::kInt8, Element::kInt16, Element::kInt32});
    problem.requantization = random_requantization(random, test);
  }
  return test;
}

// From int8 to int8.
ConvolutionCase random_byte_case(Random& random, const ConvGeometry& geometry) {
  ConvolutionCase test = random_case(random, geometry, Element::kInt8);
  test.problem.output = Element::kInt8;
  test.problem.requantization = random_requantization(random, test);
  return test;
}

// Runs every variant that accepts `test` on every target, and returns how often each did.
Counts check_variants(const ConvolutionCase& test) {
  const std::vector<PlainSum> sums = test.plain_sums();
  Counts counts;
  for_each_target([&] {
    for (const std::string_view variant : kernels::convolution_variants()) {
      if (const auto kernel = test.kernel(variant)) {
        EXPECT_TRUE(computes(*kernel, test, sums));
        ++counts[variant];
      }
    }
  });
  return counts;
}

Counts check_random_cases(Element input, int cases) {
  Counts counts;
  for (int seed = 0; seed < cases && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Counts ran = check_variants(random_case(random, random_geometry(random), input));
    EXPECT_FALSE(ran.empty());
    for (const auto& [variant, count] : ran) counts[variant] += count;
  }
  return counts;
}

// Few random cases suit these.
constexpr std::string_view kTestedApart[] = {"pruned", "direct_bundles", "direct_wide_quads",
                                             "depthwise_lone_pairs"};

TEST(Convolution, EveryVariantAgreesWithPlainLoops) {
  Counts counts = check_random_cases(Element::kInt8, 500);
  counts.merge(check_random_cases(Element::kInt16, 100));
  counts.merge(check_random_cases(Element::kFloat32, 500));
  // Few random cases suit the strided Winograd variants.
  Random random(1);
  for (int64_t size = 3; size < 23; ++size) {
    ConvAxis axis = same_padding(size, 3, 1);
    axis.stride = 2;
    axis.output = divide_up(axis.output, 2);
    ConvGeometry geometry{.batch = 1};
    geometry.axes[1] = geometry.axes[2] = axis;
    geometry.inputs = 9;
    geometry.outputs = 5;
    for (const Element input : {Element::kInt8, Element::kFloat32}) {
      for (const auto& [variant, count] : check_variants(random_case(random, geometry, input))) {
        counts[variant] += count;
      }
    }
  }
  for (const std::string_view variant : kernels::convolution_variants()) {
    if (std::ranges::count(kTestedApart, variant) != 0) continue;
    EXPECT_GE(counts[variant], 5) << variant;
  }
}

TEST(Convolution, WideTilesRequantizeTheirOwnSums) {
  for (int seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    ConvGeometry geometry =
        square(random.between(1, 11), 1, random.between(1, 24), random.between(64, 170));
    if (random.one_in(2)) geometry.axes[1] = geometry.axes[2] = random_axis(random, 9);
    ConvolutionCase test = random_byte_case(random, geometry);
    const std::vector<PlainSum> sums = test.plain_sums();
    for_each_target([&] {
      const auto kernel = test.kernel("direct_wide_quads");
      if (kernel) {
        EXPECT_TRUE(computes(*kernel, test, sums));
      } else {
        EXPECT_TRUE(kernels::active_target().starts_with("SVE")) << "whose vectors may be too long";
      }
    });
  }
}

TEST(Convolution, LeavesOutDeadChannels) {
  int pruned = 0;
  for (int seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const ConvGeometry geometry = square(random.between(2, 7), random.pick({1, 1, 3}),
                                         random.between(1, 70), random.between(1, 70));
    ConvolutionCase test = random_byte_case(random, geometry);
    kill_channels(random, test);
    const std::vector<PlainSum> sums = test.plain_sums();
    for_each_target([&] {
      if (const auto kernel = test.kernel("pruned")) {
        EXPECT_TRUE(computes(*kernel, test, sums));
        ++pruned;
      }
    });
  }
  EXPECT_GE(pruned, 40);
}

TEST(Convolution, TakesDepthwiseLayersWithOneWindow) {
  int lone = 0;
  for (int seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    ConvGeometry geometry{.batch = random.pick({1, 1, 3}), .groups = random.between(8, 150)};
    for (ConvAxis& axis : std::span(geometry.axes).last(random.between(1, 3))) {
      axis = {.kernel = random.between(1, 5),
              .dilation = random.between(1, 2),
              .padding = -random.between(0, 1)};
      axis.input = axis.span(1) - axis.padding + random.between(0, 1);
    }
    lone += check_variants(random_case(random, geometry, Element::kInt8))["depthwise_lone_pairs"];
  }
  EXPECT_GE(lone, 20);
}

// Runs `test` in bundles on every target that has them, and returns whether one does.
bool check_bundles(const ConvolutionCase& test) {
  bool ran = false;
  for_each_target([&] {
    const auto kernel = test.kernel("direct_bundles");
    EXPECT_TRUE(kernel || kernels::active_target() != "AVX2");
    if (!kernel) return;
    EXPECT_TRUE(computes(*kernel, test, test.plain_sums()));
    ran = true;
  });
  return ran;
}

TEST(Convolution, BundlesTakeInputsOfEveryMagnitude) {
  for (int seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    ConvGeometry geometry =
        square(random.between(1, 17), 1, random.between(1, 130), random.between(1, 40));
    if (random.one_in(2)) {
      geometry.axes[1] = random_axis(random, 12);
      geometry.axes[2] = random_axis(random, 12);
    }
    ConvolutionCase test = random_case(random, geometry, Element::kInt8);
    if (random.one_in(2)) test.problem.input_zero_point = -128;
    draw_to_zero_point(random, test);
    if (!check_bundles(test)) GTEST_SKIP() << "only AVX2 has bundles";
  }
}

// Gives `count` inputs that meet in one 16-bit sum so much above their zero point in all.
void spread_over_half(std::span<double> pixel, int count, int total) {
  for (int i = 0; i < count; ++i) {
    const int share = total / (count - i);
    pixel[i / 2 * 4 + i % 2] += share;
    total -= share;
  }
}

// One pixel's inputs come up to what a 16-bit sum can take, and pass it. The other pixels decide
// the size of the bundles: each has a value so large that only so many words can be summed at once.
TEST(Convolution, BundlesRepairWhatWouldOverflow) {
  constexpr int64_t kChannels = 32;
  for (const int weight : {-128, -101, 64, 127}) {
    for (const int count : {4, 8, 16}) {
      for (const int zero_point : {-128, -1}) {
        const int budget = zero_point == -128 ? INT16_MAX / std::abs(weight) : 128;
        for (const int total :
             {budget - 3, budget - 1, budget, budget + 1, budget + 2, -127, -128, -129}) {
          if (zero_point + total / count - 1 < -128 || zero_point + total / count + 1 > 127)
            continue;
          Random random(1);
          ConvolutionCase test =
              ConvolutionCase::make(random, square(8, 1, kChannels, 24), Element::kInt8);
          test.problem.input_zero_point = zero_point;
          std::ranges::fill(test.weights.values, weight);
          std::ranges::fill(test.input.values, zero_point + budget * 3 / 4 / count);
          const std::span pixel = std::span(test.input.values).first(kChannels);
          std::ranges::fill(pixel, zero_point);
          spread_over_half(pixel, count, total);
          if (!check_bundles(test)) GTEST_SKIP() << "only AVX2 has bundles";
        }
      }
    }
  }
}

// The size of the bundles is chosen by a sample, which here can be the one pixel that is quiet.
TEST(Convolution, BundlesSurviveAMisleadingSample) {
  for (const int zero_point : {-128, 5}) {
    for (const int64_t kernel : {1, 3}) {
      for (int64_t quiet_pixel = 0; quiet_pixel < 9; ++quiet_pixel) {
        Random random(quiet_pixel);
        ConvolutionCase test =
            ConvolutionCase::make(random, square(3, kernel, 64, 16), Element::kInt8);
        test.problem.input_zero_point = zero_point;
        std::fill_n(test.input.values.begin() + quiet_pixel * 64, 64, zero_point);
        if (!check_bundles(test)) GTEST_SKIP() << "only AVX2 has bundles";
      }
    }
  }
}

TEST(Convolution, TakesLonePixels) {
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const ConvGeometry geometry = square(1, 1, random.between(1, 90), random.between(1, 100));
    using enum Element;
    const Element input = random.pick({kInt8, kInt8, kInt8, kInt16, kFloat16, kBfloat16, kFloat32});
    ConvolutionCase test = random_case(random, geometry, input);
    if (seed % 4 == 0) test.problem.other_weight_bytes = 2 * kernels::kMostCachedWeightBytes;
    test.problem.reads_weights_once = seed % 8 == 0;
    EXPECT_FALSE(check_variants(test).empty());
  }
}

TEST(Convolution, StepsOfARecurrentLayerShareWeightsButNotBiases) {
  Random random(6);
  ConvolutionCase first = ConvolutionCase::make(random, square(1, 1, 37, 150), Element::kInt8);
  ConvolutionCase second = first;
  std::ranges::reverse(second.problem.bias);
  second.problem.input_zero_point = 17;
  for_each_target([&] {
    Shelf shelf;
    first.problem.shelf = second.problem.shelf = &shelf;
    const auto kernel = first.kernel("direct_narrow_pairs");
    // Weights that are packed already are not read again.
    ConvolutionCase blank = second;
    std::ranges::fill(blank.weights.values, 0);
    EXPECT_TRUE(computes(*blank.kernel("direct_narrow_pairs"), second, second.plain_sums()));
    EXPECT_TRUE(computes(*kernel, first, first.plain_sums()));
  });
}

TEST(Convolution, LayersOfALargeNetworkOutliveThoseThatShareTheirPages) {
  Random random(7);
  std::vector<std::pair<ConvolutionCase, std::unique_ptr<kernels::Kernel>>> layers;
  for (int layer = 0; layer < 6; ++layer) {
    ConvolutionCase test =
        ConvolutionCase::make(random, square(1, 1, 9 + layer, 70), Element::kInt8);
    test.problem.other_weight_bytes = 2 * kernels::kMostCachedWeightBytes;
    layers.emplace_back(test, test.kernel());
    if (layer % 2 == 1) layers.erase(layers.begin());
  }
  for (const auto& [test, kernel] : layers) {
    EXPECT_TRUE(computes(*kernel, test, test.plain_sums()));
  }
}

TEST(Convolution, TakesBatchesWithOneOutputInEachImage) {
  for (int seed = 0; seed < 80; ++seed) {
    Random random(seed);
    ConvGeometry geometry = random_geometry(random);
    geometry.batch = random.between(2, 30);
    for (ConvAxis& axis : geometry.axes) {
      axis.output = 1;
      if (!random.one_in(4)) axis.padding = std::min<int64_t>(axis.padding, 0);
    }
    EXPECT_FALSE(check_variants(random_case(random, geometry,
                                            random.pick({Element::kInt8, Element::kFloat32})))
                     .empty());
  }
}

TEST(Convolution, TakesHalfPrecisionFloats) {
  check_random_cases(Element::kFloat16, 60);
  check_random_cases(Element::kBfloat16, 60);
}

// These are large enough for several strips, and for threads to share rows or channels.
TEST(Convolution, DividesLargeLayers) {
  ConvGeometry depthwise = square(45, 3, 1, 1);
  depthwise.groups = 43;
  ConvGeometry deep = square(6, 3, 1, 1);
  deep.groups = 512;
  ConvGeometry deep_strided = deep;
  deep_strided.groups = 515;
  deep_strided.axes[1] = deep_strided.axes[2] = {7, 4, 3, 2, 1, 1};
  ConvGeometry strided = square(61, 3, 9, 21);
  strided.axes[1] = strided.axes[2] = {61, 31, 3, 2, 1, 1};
  ConvGeometry dilated = square(29, 3, 33, 19);
  dilated.axes[1] = same_padding(29, 3, 2);
  Random random(1);
  for (const ConvGeometry& geometry :
       {square(37, 1, 50, 27), square(5, 1, 200, 197), square(1, 1, 300, 1999),
        square(5, 3, 64, 75), square(13, 3, 70, 3), depthwise, deep, deep_strided, strided,
        dilated}) {
    for (const Element input : {Element::kInt8, Element::kFloat32}) {
      for (const int threads : {1, 3}) {
        ConvolutionCase test = random_case(random, geometry, input);
        test.problem.threads = threads;
        EXPECT_FALSE(check_variants(test).empty());
      }
    }
  }
}

// Every input is as far from its zero point as can be, and each channel's weights add up to
// `total`.
ConvolutionCase case_with_weight_total(int64_t total, Element input) {
  Random random(total);
  ConvGeometry geometry{.inputs = std::abs(total) / (9 * 127) + 1, .outputs = 2};
  geometry.axes[1] = geometry.axes[2] = {.input = 6, .output = 4, .kernel = 3};
  ConvolutionCase test = ConvolutionCase::make(random, geometry, input);
  if (input == Element::kInt8) test.problem.input_zero_point = -128;
  std::fill(test.input.values.begin(), test.input.values.end(),
            input == Element::kInt8 ? 127 : -32768);
  int64_t rest = 0;
  for (size_t i = 0; i < test.weights.values.size(); ++i) {
    if (i % (9 * geometry.inputs) == 0) rest = total;
    rest -= test.weights.values[i] = std::clamp<int64_t>(rest, -127, 127);
  }
  return test;
}

TEST(Convolution, WinogradSplitsTheChannelsPastItsBound) {
  for (const auto& [variant, bound] :
       {std::pair{"winograd2_pairs", 1 << 29}, {"winograd4_pairs", 1 << 25}}) {
    const int64_t edge = (bound - 1) / 255;
    for (const int64_t total : {edge, edge + 1, 2 * edge + 1, 7 * edge}) {
      for (const int sign : {1, -1}) {
        const ConvolutionCase test = case_with_weight_total(sign * total, Element::kInt8);
        EXPECT_TRUE(check_variants(test).contains(variant));
      }
    }
    const ConvolutionCase past = case_with_weight_total(8 * edge + 1, Element::kInt8);
    EXPECT_FALSE(check_variants(past).contains(variant));
    EXPECT_TRUE(computes(*past.kernel(), past, past.plain_sums()));
  }
}

TEST(Convolution, WinogradAddsUpThePartsOfRandomLayers) {
  for (int seed = 0; seed < 6; ++seed) {
    Random random(seed);
    const ConvGeometry geometry = square(7, 3, random.between(500, 800), random.between(9, 40));
    ConvolutionCase test = random_case(random, geometry, Element::kInt8);
    test.constant_weights = true;
    test.problem.weight_zero_point = 0;
    EXPECT_TRUE(check_variants(test).contains("winograd4_pairs"));
  }
}

TEST(Convolution, WinogradCutsLargerWindowsIntoBlocks) {
  for (int seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    ConvGeometry geometry{.batch = random.pick({1, 2}),
                          .inputs = random.between(1, 19),
                          .outputs = random.between(1, 20)};
    for (ConvAxis& axis : std::span(geometry.axes).last(2))
      axis = same_padding(random.between(7, 17), random.between(3, 6), random.pick({1, 1, 2}));
    ConvolutionCase test = random_case(random, geometry, Element::kInt8);
    test.constant_weights = true;
    EXPECT_TRUE(check_variants(test).contains("winograd2_pairs"));
  }
}

TEST(Convolution, WinogradKeepsTransformedWeightsIn16Bits) {
  Random random(2);
  ConvolutionCase test = ConvolutionCase::make(random, square(8, 3, 4, 8), Element::kInt8);
  std::fill(test.weights.values.begin(), test.weights.values.end(), -128);
  test.problem.weight_zero_point = 99;
  EXPECT_TRUE(check_variants(test).contains("winograd4_pairs"));
  test.problem.weight_zero_point = 100;
  EXPECT_FALSE(check_variants(test).contains("winograd4_pairs"));
}

// Each sum of 16 bits gets inputs of 255, and weights that add up to the budget or just past it.
TEST(Convolution, LightFormsRepeatWhatWouldSaturate) {
  using Weights = std::array<double, 4>;
  for (const Weights& sum : {Weights{64, 64},
                             {64, 65},
                             {128},
                             {32, 32, 32, 32},
                             {32, 32, 32, 33},
                             {127, -128, 1},
                             {127, -128, 2},
                             {128, 128, 128, 128}}) {
    for (const int sign : {1, -1}) {
      Random random(5);
      ConvolutionCase test = ConvolutionCase::make(random, square(3, 1, 16, 16), Element::kInt8);
      std::fill(test.input.values.begin(), test.input.values.end(), 127);
      // Only with a zero point can a weight be 128.
      const bool shifted = std::find(sum.begin(), sum.end(), sign * 128) != sum.end();
      test.problem.weight_zero_point = shifted ? -1 : 0;
      for (size_t i = 0; i < test.weights.values.size(); ++i) {
        test.weights.values[i] = sign * sum[i % 2 + i / 4 % 2 * 2] + test.problem.weight_zero_point;
      }
      const Counts ran = check_variants(test);
      EXPECT_TRUE(ran.contains("direct_light_quads") && ran.contains("direct_light_octets"));
    }
  }
}

TEST(Convolution, Int16SumsMayExceed32Bits) {
  for (const int64_t total : {-65534, -65535, -65536, 65535, 65537, 1'000'000}) {
    EXPECT_FALSE(check_variants(case_with_weight_total(total, Element::kInt16)).empty());
  }
}

TEST(Convolution, Int8SumsWrap) {
  EXPECT_FALSE(
      check_variants(case_with_weight_total((int64_t{1} << 31) / 255 + 999, Element::kInt8))
          .empty());
}

// A lone weight gets the least allowance for the transforms' error.
TEST(Convolution, FloatWinogradMeetsTheAccuracyRuleOnItsFewestChannels) {
  for (const auto& [variant, channels] :
       {std::pair{"winograd2_float", 8}, {"winograd4_float", 32}}) {
    for (int tap = 0; tap < 9; ++tap) {
      Random random(tap);
      ConvolutionCase test =
          ConvolutionCase::make(random, square(16, 3, channels, 8), Element::kFloat32);
      test.problem.bias.clear();
      for (size_t i = 0; i < test.weights.values.size(); ++i) {
        if (static_cast<int>(i % (9 * channels)) != tap * channels) test.weights.values[i] = 0;
      }
      EXPECT_TRUE(check_variants(test).contains(variant));
      test.problem.local_bound = true;
      EXPECT_EQ(test.kernel(variant), nullptr);
    }
  }
}

TEST(Convolution, InfinitiesAndNansReachOnlyTheOutputsThatReadThem) {
  for (const double special : {double{NAN}, double{INFINITY}}) {
    Random random(3);
    ConvolutionCase test = ConvolutionCase::make(random, square(9, 3, 32, 9), Element::kFloat32);
    test.problem.min = 0;
    test.input.values[40 * 32] = special;
    EXPECT_TRUE(check_variants(test).contains("winograd4_float"));
    test.weights.values.back() = special;
    EXPECT_EQ(test.kernel("winograd4_float"), nullptr);
  }
}

TEST(Convolution, RefusesAWindowOutOfAllProportion) {
  Random random(4);
  ConvGeometry geometry = square(2, 1, 1, 1);
  geometry.axes[1] = geometry.axes[2] = {.input = 2,
                                         .output = 3,
                                         .kernel = 3,
                                         .stride = 1 << 30,
                                         .dilation = 1 << 30,
                                         .padding = 1 << 30};
  EXPECT_EQ(ConvolutionCase::make(random, geometry, Element::kInt8).kernel(), nullptr);
}

}  // namespace
}  // namespace assay::testing
