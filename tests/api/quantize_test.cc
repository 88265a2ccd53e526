#include "assay/quantize.h"

#include <cmath>

#include "support/tensors.h"

namespace assay::testing {
namespace {

using enum DType;

const TensorInfo kPlain{.name = "x", .dtype = kInt8, .quantization = {{0.5F}, {-3}}};
const TensorInfo kPerChannel{
    .name = "w", .dtype = kUint8, .shape = {1, 2, 2}, .quantization = {{1, 0.25F}, {0, 10}, 1}};

TEST(Quantize, RoundsTiesAwayFromZeroAndSaturates) {
  const Tensor reals = tensor_of(kFloat64, {0, 0.25, -0.25, 1.25, 0.2, 1e30, -INFINITY});
  EXPECT_EQ(quantize(reals, kPlain), tensor_of(kInt8, {-3, -2, -4, 0, -3, 127, -128}));
  EXPECT_EQ(dequantize(tensor_of(kInt8, {-3, 127}), kPlain), tensor_of(kFloat32, {0, 65}));
}

TEST(Quantize, FindsTheChannelsUnderAnyLeadingAxes) {
  for (const Shape& shape : {Shape{2, 2}, Shape{1, 2, 2}, Shape{1, 1, 2, 2}}) {
    const Tensor reals = tensor_of(kFloat32, {1, 2, 1, -2}, shape);
    const Tensor integers = tensor_of(kUint8, {1, 2, 14, 2}, shape);
    EXPECT_EQ(quantize(reals, kPerChannel), integers);
    EXPECT_EQ(dequantize(integers, kPerChannel), reals);
  }
}

TEST(Quantize, OnlyConvertsForAFloatTensor) {
  EXPECT_EQ(quantize(tensor_of(kFloat64, {0.3}), {}), tensor_of(kFloat32, {0.3}));
  EXPECT_EQ(dequantize(tensor_of(kFloat16, {1.5}), {.dtype = kFloat16}),
            tensor_of(kFloat32, {1.5}));
}

TEST(Quantize, RefusesWhatHasNoAnswer) {
  const Tensor reals = tensor_of(kFloat32, {1, NAN, 2});
  EXPECT_TRUE(throws<InputError>("at [1] is NaN", [&] { quantize(reals, kPlain); }));
  EXPECT_TRUE(throws<InputError>("2 scales along axis 1", [&] { quantize(reals, kPerChannel); }));
  EXPECT_TRUE(throws<InputError>("no scale", [&] { quantize(reals, {.dtype = kInt8}); }));
  EXPECT_TRUE(throws<InputError>(
      "the scale 0", [&] { quantize(reals, {.dtype = kInt8, .quantization = {{0}, {0}}}); }));
}

}  // namespace
}  // namespace assay::testing
