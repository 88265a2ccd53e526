// The kernels that are built from ordinary convolutions.
#include <gtest/gtest.h>

#include <cmath>
#include <utility>

#include "kernels/conv/matmul.h"
#include "kernels/conv/plain_convolution.h"
#include "kernels/conv/transposed.h"
#include "kernels/conv/weight_gradient.h"
#include "support/targets.h"

namespace assay::testing {
namespace {

using kernels::ConvGeometry;
using kernels::Convolution;
using kernels::Element;

ConvGeometry random_derived_geometry(Random& random) {
  ConvGeometry geometry{.batch = random.between(1, 3),
                        .groups = random.pick({1, 1, 2, 19}),
                        .inputs = random.pick({1, 3, 10}),
                        .outputs = random.pick({1, 5, 17})};
  const int rank = random.between(1, 3);
  for (int i = 3 - rank; i < 3; ++i) geometry.axes[i] = random_axis(random, 14 / rank);
  return geometry;
}

// Calls `visit(input, output, weight)` with the indices of each product of a forward convolution.
void for_each_product(const ConvGeometry& geometry,
                      FunctionRef<void(int64_t, int64_t, int64_t)> visit) {
  for_each_tap(geometry, [&](int64_t from, int64_t to, const std::array<int64_t, 3>& at) {
    const int64_t tap =
        (at[0] * geometry.height().kernel + at[1]) * geometry.width().kernel + at[2];
    for (int64_t channel = 0; channel < geometry.output_channels(); ++channel) {
      for (int64_t i = 0; i < geometry.inputs; ++i) {
        visit((from * geometry.groups + channel / geometry.outputs) * geometry.inputs + i,
              to * geometry.output_channels() + channel,
              (channel * geometry.taps() + tap) * geometry.inputs + i);
      }
    }
  });
}

void add_product(PlainSum& sum, double a, double b) {
  sum = {sum.value + a * b, sum.magnitude + std::abs(a * b)};
}

// Makes a kernel from `test` with `make` on each target, and judges it.
template <class Make>
void check(const ConvolutionCase& test, const std::vector<PlainSum>& sums, const Make& make) {
  const std::vector<std::byte> weights = test.weights.bytes();
  Convolution problem = test.problem;
  if (test.constant_weights) problem.weights = weights.data();
  for_each_target([&] {
    const auto kernel = make(problem);
    ASSERT_NE(kernel, nullptr);
    EXPECT_TRUE(computes(*kernel, test, sums));
  });
}

ConvolutionCase random_derived_case(Random& random, const ConvGeometry& geometry) {
  ConvolutionCase test = ConvolutionCase::make(
      random, geometry, random.pick({Element::kInt8, Element::kInt16, Element::kFloat32}));
  test.constant_weights = random.one_in(2);
  test.problem.threads = random.between(1, 2);
  test.problem.local_bound = true;
  if (test.problem.input == Element::kInt8)
    test.problem.input_zero_point = random.between(-128, 127);
  return test;
}

TEST(TransposedConvolution, RunsAConvolutionBackwards) {
  for (int seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const ConvGeometry forward = random_derived_geometry(random);
    ConvGeometry backward = forward;
    std::swap(backward.inputs, backward.outputs);
    for (kernels::ConvAxis& axis : backward.axes) std::swap(axis.input, axis.output);
    ConvolutionCase test = random_derived_case(random, backward);
    test.problem.layout = kernels::WeightLayout::outputs_first(forward);
    std::swap(test.problem.layout.input, test.problem.layout.output);

    std::vector<PlainSum> sums(backward.output_pixels() * backward.output_channels());
    for (size_t i = 0; i < sums.size(); ++i) {
      add_product(sums[i], test.problem.bias[i % backward.output_channels()], 1);
    }
    for_each_product(forward, [&](int64_t input, int64_t output, int64_t weight) {
      add_product(sums[input], test.input.values[output] - test.problem.input_zero_point,
                  test.weights.values[weight]);
    });
    check(test, sums, kernels::make_transposed_convolution);
  }
}

TEST(WeightGradient, SumsInputsTimesOutputGradients) {
  for (int seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const ConvGeometry forward = random_derived_geometry(random);
    const ConvolutionCase test = ConvolutionCase::make(random, forward, Element::kFloat32);
    const RandomArray gradient = RandomArray::random(
        random, Element::kFloat32, forward.output_pixels() * forward.output_channels());
    std::vector<PlainSum> sums(test.weights.values.size());
    for_each_product(forward, [&](int64_t input, int64_t output, int64_t weight) {
      add_product(sums[weight], test.input.values[input], gradient.values[output]);
    });
    for_each_target([&] {
      const auto kernel = make_weight_gradient(forward, Element::kFloat32, Element::kFloat32, 2);
      ASSERT_NE(kernel, nullptr);
      EXPECT_TRUE(agrees(
          test.problem, forward.output_pixels(), sums,
          run_guarded(*kernel, test.input, gradient, Element::kFloat32, std::ssize(sums), 2)));
    });
  }
}

TEST(Matmul, MultipliesEachPairOfMatrices) {
  for (int seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const int64_t batch = random.between(1, 5);
    const int64_t rows = random.pick({1, 2, 13, 40});
    const int64_t depth = random.between(1, 130);
    const int64_t columns = random.between(1, 130);
    ConvolutionCase test =
        random_derived_case(random, kernels::matmul_geometry(batch, rows, depth, columns));
    Convolution& problem = test.problem;
    problem.layout = kernels::WeightLayout::outputs_last(problem.geometry);
    problem.bias.clear();
    if (!problem.is_float() && random.one_in(2))
      problem.weight_zero_point = random.between(-128, 127);
    test.weights = RandomArray::random(random, problem.weight(), batch * depth * columns);

    std::vector<PlainSum> sums(batch * rows * columns);
    for (int64_t row = 0; row < batch * rows; ++row) {
      for (int64_t k = 0; k < depth; ++k) {
        for (int64_t column = 0; column < columns; ++column) {
          add_product(sums[row * columns + column],
                      test.input.values[row * depth + k] - problem.input_zero_point,
                      test.weights.values[(row / rows * depth + k) * columns + column] -
                          problem.weight_zero_point);
        }
      }
    }
    check(test, sums, kernels::make_matmul);
  }
}

}  // namespace
}  // namespace assay::testing
