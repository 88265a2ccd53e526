#include "formats/tensors/saved.h"

#include <gtest/gtest.h>

#include "support/tensors.h"

namespace assay::formats {
namespace {

using testing::tensor_of;
using testing::throws;

Tensor read(const std::string& text, DType dtype, const Shape& shape) {
  return SavedFile("x.csv", Bytes::owning(text)).read({.dtype = dtype, .shape = shape}, {}).tensor;
}

Tensor read_text(const std::string& text, DType dtype, int64_t size,
                 Radix radix = Radix::kUnknown) {
  return SavedFile("x.txt", Bytes::owning(text))
      .read({.dtype = dtype, .shape = {size}}, {.radix = radix})
      .tensor;
}

TEST(Text, ReadsNumbersHoweverTheyArePrinted) {
  for (const char* text :
       {"{-128, 18, 0, 127,\n}", "[[-128  18]\n [   0 127]]", "[[-128, 18],\n [0, 127]]",
        "array([-128,   18,    0,  127], dtype=int8)", "80 12 00 7f", "0x80,0X12,0x0,0x7F",
        "ffffff80 12 0 7f", "Output of layer 3 (4 bytes):\r\n-128 18 0 127\r\n",
        "values: -128, 18, 0, 127", "# 4 values\n-128\n18\n0\n127",
        "const int8_t x[4] = {-128, /* 9, */ 18, 0, 127};\nconst int x_len[] = {4};",
        "00000000: 80 12 00 7F              ....", "00000000: 8012 007f      ....",
        "0000000 1280 7f00\n0000004", "00000000  80 12  |..|\n00000002  00 7f  |..|\n00000004",
        "0x20000000 <x>:\t-128\t18\t0\t127", "0000: -128 18\n0002: 0 127"}) {
    EXPECT_EQ(read_text(text, DType::kInt8, 4), tensor_of(DType::kInt8, {-128, 18, 0, 127}))
        << text;
  }
}

TEST(Text, TakesHexAsElementsOrAsTheirBytes) {
  for (const char* text :
       {"1234 fffe", "34 12 fe ff", "0x34, 0x12, 0xfe, 0xff", "0x1234 0xfffffffe"})
    EXPECT_EQ(read_text(text, DType::kInt16, 2), tensor_of(DType::kInt16, {0x1234, -2})) << text;
  for (const char* text : {"3f800000 c0000000", "00 00 80 3f 00 00 00 c0", "{1.0f, -2.f}"})
    EXPECT_EQ(read_text(text, DType::kFloat32, 2), tensor_of(DType::kFloat32, {1, -2})) << text;
}

TEST(Text, RestoresTheRowsThatAHexdumpLeavesOut) {
  EXPECT_EQ(
      read_text("00000000  01 02  |..|\n*\n00000006  03 04  |..|\n00000008\n", DType::kInt8, 8),
      tensor_of(DType::kInt8, {1, 2, 1, 2, 1, 2, 3, 4}));
}

TEST(Text, AsksForTheRadixOnlyIfNothingShowsIt) {
  EXPECT_EQ(read_text("10 20", DType::kInt16, 1), tensor_of(DType::kInt16, {0x2010}));
  EXPECT_EQ(read_text("10 20", DType::kInt16, 2), tensor_of(DType::kInt16, {10, 20}));
  EXPECT_EQ(read_text("10 05", DType::kInt8, 2), tensor_of(DType::kInt8, {16, 5}));
  EXPECT_EQ(read_text("10 5", DType::kInt8, 2), tensor_of(DType::kInt8, {10, 5}));
  EXPECT_TRUE(throws<InputError>("--radix", [] { read_text("10 20", DType::kInt8, 2); }));
  EXPECT_EQ(read_text("10 20", DType::kInt8, 2, Radix::kHex), tensor_of(DType::kInt8, {16, 32}));
  EXPECT_EQ(read_text("10 20", DType::kInt8, 2, Radix::kDecimal),
            tensor_of(DType::kInt8, {10, 20}));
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
