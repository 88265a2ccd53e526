#include "formats/tensors/csv.h"

#include <gtest/gtest.h>

#include "support/temporary_folder.h"
#include "support/tensors.h"

namespace assay::formats {
namespace {

using testing::tensor_of;
using testing::throws;

Tensor read(const std::string& text, DType dtype, const Shape& shape) {
  const testing::TemporaryFolder folder;
  return read_csv(folder.write("x.csv", text), {.dtype = dtype, .shape = shape}, 1000);
}

TEST(Csv, ReadsRowsHoweverTheyAreSaved) {
  for (const char* text : {"1,-2,3,4",
                           "\xEF\xBB\xBF"
                           "1, -2,\r\n\r\n+3, 4,\r\n",
                           "1.0,-2.000e+00,3.,4e0", "\"1\";\"-2\"\n3\t4\n"}) {
    EXPECT_EQ(read(text, DType::kInt16, {kUnknownDimension, 2}),
              tensor_of(DType::kInt16, {1, -2, 3, 4}, {2, 2}));
  }
  EXPECT_EQ(read("0.5,-1e3", DType::kFloat32, {2}), tensor_of(DType::kFloat32, {0.5, -1000}));
}

TEST(Csv, NamesWhatDoesNotFit) {
  EXPECT_TRUE(throws<FileError>("it has 3 values", [] { read("1,2,3", DType::kInt8, {2}); }));
  EXPECT_TRUE(
      throws<FileError>("x.csv:2: value 1, '128'", [] { read("1\n128", DType::kInt8, {2}); }));
  EXPECT_TRUE(
      throws<FileError>("'1.5', is not of type int8", [] { read("1.5", DType::kInt8, {1}); }));
  EXPECT_TRUE(throws<FileError>("'1e9', is not", [] { read("1e9", DType::kFloat16, {1}); }));
}

}  // namespace
}  // namespace assay::formats
