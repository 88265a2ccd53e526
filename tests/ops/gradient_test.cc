#include "ops/families/gradient.h"

#include <gtest/gtest.h>

#include <numeric>

#include "base/random.h"
#include "ops/one_node.h"

namespace assay::testing {
namespace {

Tensor small_integers(Random& random, const Shape& shape) {
  Tensor tensor(DType::kFloat32, shape);
  for (float& value : tensor.values<float>()) value = static_cast<float>(random.between(-4, 4));
  return tensor;
}

double inner_product(const Tensor& a, const Tensor& b) {
  EXPECT_EQ(a.shape(), b.shape());
  const Values left = values_of(a), right = values_of(b);
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

Tensor gradient(Op op, const Tensor& of_output, const Tensor& factor,
                const graph::Attributes& attributes) {
  return OneNode{op, {of_output, factor}, DType::kFloat32, attributes}.run(
      {.engine = Engine::kReference});
}

// A convolution is linear in its input x and its weights w, so for any d its gradients satisfy
// <conv(x, w), d> = <x, dx> = <w, dw>.
TEST(Gradient, IsTheAdjointOfTheConvolution) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const int64_t groups = random.between(1, 3), inputs = random.between(1, 3);
    Shape x_shape = {random.between(1, 2)}, w_shape = {groups * random.between(1, 3)}, pad, stride,
          dilation;
    for (int64_t axes = random.between(1, 3); axes > 0; --axes) {
      w_shape.push_back(random.between(1, 3));
      stride.push_back(random.between(1, 3));
      dilation.push_back(random.between(1, 2));
      x_shape.push_back(random.between(1, 7));
      const int64_t padded =
          random.between(0, 3) * stride.back() + (w_shape.back() - 1) * dilation.back() + 1;
      const int64_t before = random.between(-1, 2);
      pad.insert(pad.end(), {before, padded - x_shape.back() - before});
    }
    x_shape.push_back(groups * inputs);
    w_shape.push_back(inputs);
    const graph::Attributes attributes = {{attr::kPad, pad},
                                          {attr::kStride, stride},
                                          {attr::kDilation, dilation},
                                          {attr::kGroups, groups},
                                          {attr::kAccType, DType::kFloat32}};
    const Tensor x = small_integers(random, x_shape), w = small_integers(random, w_shape),
                 zero = f32({0});
    const Tensor y =
        OneNode{Op::kGroupedConv, {x, w, zero, zero, zero}, DType::kFloat32, attributes}.run(
            {.engine = Engine::kReference});
    const Tensor d = small_integers(random, y.shape());
    EXPECT_EQ(inner_product(x, gradient(Op::kConvInputGradient, d, w, attributes)),
              inner_product(y, d));
    EXPECT_EQ(inner_product(w, gradient(Op::kConvWeightGradient, d, x, attributes)),
              inner_product(y, d));
  }
}

TEST(Gradient, RefusesShapesOfNoConvolution) {
  const graph::Attributes attributes = {{attr::kPad, Shape{0, 0}},
                                        {attr::kStride, Shape{1}},
                                        {attr::kDilation, Shape{1}},
                                        {attr::kGroups, 1}};
  EXPECT_TRUE(throws<GraphError>("the weights are for 2", [&] {
    gradient(Op::kConvInputGradient, f32({}, {1, 4, 3}), f32({}, {2, 1, 1}), attributes);
  }));
  EXPECT_TRUE(throws<GraphError>("kernel size", [&] {
    gradient(Op::kConvWeightGradient, f32({}, {1, 4, 1}), f32({}, {1, 2, 1}), attributes);
  }));
}

}  // namespace
}  // namespace assay::testing
