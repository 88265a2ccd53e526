#include "graph/fit.h"

#include "support/tensors.h"

namespace assay::graph {
namespace {

using enum DType;
using testing::tensor_of;
using testing::throws;
using testing::Values;
using testing::values_of;

TEST(Fit, TakesAWiderTypeWhoseValuesFit) {
  EXPECT_EQ(convert(tensor_of(kInt64, {-128, 127}), kInt8), tensor_of(kInt8, {-128, 127}));
  EXPECT_EQ(convert(tensor_of(kFloat64, {0, 255}), kUint8), tensor_of(kUint8, {0, 255}));
  EXPECT_EQ(values_of(convert(tensor_of(kFloat64, {0.1}), kFloat32)), Values{0.1F});
}

TEST(Fit, NamesTheValueThatDoesNotFit) {
  const auto refuses = [](const Tensor& tensor, DType dtype, const char* words) {
    return throws<InputError>(words, [&] { convert(tensor, dtype); });
  };
  EXPECT_TRUE(refuses(tensor_of(kUint8, {0, 1, 2, 128}, {2, 2}), kInt8, "128 at [1, 1]"));
  EXPECT_TRUE(refuses(tensor_of(kInt8, {8}), kInt4, "-8..7"));
  EXPECT_TRUE(refuses(tensor_of(kInt8, {2}), kBool, "0..1"));
  EXPECT_TRUE(refuses(tensor_of(kFloat32, {0.5}), kInt8, "quantize"));
  EXPECT_TRUE(refuses(tensor_of(kFloat64, {1e300}), kInt64, "does not fit"));
  EXPECT_TRUE(refuses(tensor_of(kFloat32, {1e6}), kFloat16, "range"));
}

TEST(Fit, TakesTheBitsOfATypeThatNumpyLacks) {
  EXPECT_EQ(values_of(convert(tensor_of(kUint16, {0x3FC0}), kBFloat16)), Values{1.5});
  EXPECT_EQ(values_of(convert(tensor_of(kUint8, {0x3C}), kFloat8E5M2)), Values{1});
}

TEST(Fit, RestoresTheBatchAxisAndFillsUnknownDimensions) {
  const TensorInfo image{.shape = {kUnknownDimension, 4, 5, 3}};
  EXPECT_EQ(fit_shape(Shape{4, 5, 3}, image), (Shape{1, 4, 5, 3}));
  EXPECT_EQ(fit_shape(Shape{7, 4, 5, 3}, image), (Shape{7, 4, 5, 3}));
  EXPECT_EQ(fit_shape(Shape{1}, TensorInfo{}), Shape{});
  EXPECT_TRUE(throws<InputError>("channels-first", [&] { fit_shape(Shape{1, 3, 4, 5}, image); }));
  EXPECT_TRUE(
      throws<InputError>("[?, 4, 5, 3], but is [60]", [&] { fit_shape(Shape{60}, image); }));
}

}  // namespace
}  // namespace assay::graph
