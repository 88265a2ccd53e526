#include "formats/tensors/npy.h"
#include "formats/tensors/packing.h"
#include "formats/tensors/tensor_json.h"
#include "support/tensors.h"

namespace assay::formats {
namespace {

using namespace std::string_literals;
using enum DType;
using testing::tensor_of;
using testing::throws;

Bytes npy(const std::string& header, const std::string& data) {
  return Bytes::owning("\x93NUMPY\x01\x00"s + static_cast<char>(header.size()) + '\0' + header +
                       data);
}

TEST(Npy, ReadsEitherByteOrderAndAxisOrder) {
  const Tensor expected = tensor_of(kInt16, {1, 2, 3, 4, 5, 6}, {2, 3});
  EXPECT_EQ(read_npy(npy("{'descr': '<i2', 'fortran_order': False, 'shape': (2, 3), }\n",
                         "\1\0\2\0\3\0\4\0\5\0\6\0"s)),
            expected);
  EXPECT_EQ(read_npy(npy("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }\n",
                         "\0\1\0\4\0\2\0\5\0\3\0\6"s)),
            expected);
}

TEST(Npy, WritesWhatNumpyWrites) {
  const std::string header = "{'descr': '|i1', 'fortran_order': False, 'shape': (1,), }";
  EXPECT_EQ(write_npy(tensor_of(kInt8, {7})),
            npy(header + std::string(60, ' ') + "\n", "\7").text());
}

TEST(Npy, RefusesEveryTruncation) {
  const Bytes file = Bytes::owning(write_npy(tensor_of(kFloat32, {1, 2})));
  for (size_t size = 0; size < file.size(); ++size) {
    EXPECT_THROW(read_npy(file.slice(0, size)), FileError) << size;
  }
  EXPECT_TRUE(
      throws<FileError>("'|O'", [] { read_npy(npy("{'descr': '|O', 'shape': (1,)}", "")); }));
}

TEST(Npy, RefusesAnEmptyArrayWhoseOtherDimensionsOverflow) {
  const auto empty = [](const std::string& shape) {
    return read_npy(npy("{'descr': '|i1', 'fortran_order': False, 'shape': (" + shape + ")}", ""));
  };
  EXPECT_EQ(empty("0, 1000000, 1000000").size(), 0);
  for (const char* shape : {"0, 9223372036854775806", "0, 4294967296, 4294967296"}) {
    EXPECT_THROW(empty(shape), LimitError) << shape;
  }
}

TEST(TensorJson, ReadsListsScalarsAndSpecialValues) {
  EXPECT_EQ(read_tensor_json("\xEF\xBB\xBF{\r\n\"type\": \"int32\",\r\n\"data\": [[1], [-2]]}"),
            tensor_of(kInt32, {1, -2}, {2, 1}));
  EXPECT_EQ(read_tensor_json(R"({"type": "bool", "data": true})").shape(), Shape{});
  const testing::Values values =
      testing::values_of(read_tensor_json(R"({"type": "float16", "data": [NaN, -Infinity, 0.5]})"));
  EXPECT_NE(values[0], values[0]);
  EXPECT_LT(values[1], -1e300);
  EXPECT_EQ(values[2], 0.5);
}

TEST(TensorJson, NamesWhatIsWrong) {
  const auto refuses = [](const char* text, const char* words) {
    return throws<FileError>(words, [&] { read_tensor_json(text); });
  };
  EXPECT_TRUE(refuses(R"({"type": "int8", "data": [[1], [2, 3]]})", "ragged"));
  EXPECT_TRUE(refuses(R"({"type": "int8", "data": [128]})", "'128' is not a value of type int8"));
  EXPECT_TRUE(refuses(R"({"type": "int64", "data": [1e30]})", "is not a value of type int64"));
  EXPECT_TRUE(refuses(R"({"type": "int8", "data": [1,)", "malformed"));
  EXPECT_TRUE(refuses(R"({"data": [1]})", "\"type\""));
}

TEST(Packing, PutsTheFirstElementInTheLowestBits) {
  const auto expect_packed = [](const Tensor& tensor, const std::string& packed) {
    EXPECT_EQ(pack(tensor).text(), packed);
    const Bytes elements = unpack(tensor.dtype(), tensor.size(), Bytes::owning(packed));
    EXPECT_EQ(Tensor(TensorView{tensor.dtype(), tensor.shape(), elements.data()}), tensor);
  };
  expect_packed(tensor_of(kInt4, {-8, 7, -1}), "\x78\x0F");
  expect_packed(tensor_of(kInt48, {-2}), "\xFE\xFF\xFF\xFF\xFF\xFF");
  expect_packed(tensor_of(kFloat6E2M3, {0.125, 0.125, 0.125, -7.5}), "\x41\x10\xFC");
}

}  // namespace
}  // namespace assay::formats
