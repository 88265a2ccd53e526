#include "formats/tflite/parse.h"

#include <flatbuffers/flatbuffer_builder.h>

#include "formats/tflite/models.h"

namespace assay::formats::tflite {
namespace {

using flatbuffers::Offset;

// Writes a table from pairs of a slot and a number or an offset.
class Writer : public flatbuffers::FlatBufferBuilder {
 public:
  template <class... Fields>
  Offset<void> table(const Fields&... fields) {
    const flatbuffers::uoffset_t start = StartTable();
    (add(static_cast<flatbuffers::voffset_t>(4 + 2 * fields.first), fields.second), ...);
    return EndTable(start);
  }

  template <class T>
  Offset<void> vector(const std::vector<T>& elements) {
    return CreateVector(elements).Union();
  }

 private:
  void add(flatbuffers::voffset_t field, Offset<void> value) { AddOffset(field, value); }
  template <class T>
  void add(flatbuffers::voffset_t field, T value) {
    AddElement<T>(field, value, 0);
  }
};

constexpr uint64_t kOutside = 1001;

// A FULLY_CONNECTED with RELU, whose int4 weights 1, -2 and 7 lie inside the FlatBuffer or after
// it.
std::string dense_file(bool outside) {
  using std::pair;
  using std::vector;
  const vector<uint8_t> weights = {0xE1, 0x07};
  Writer w;
  const Offset<void> unit = w.table(pair(2, w.vector<float>({1})), pair(3, w.vector<int64_t>({0})));
  const auto tensor = [&](const vector<int32_t>& shape, int8_t type, uint32_t buffer) {
    return w.table(pair(0, w.vector(shape)), pair(1, type), pair(2, buffer), pair(4, unit));
  };
  const vector<Offset<void>> tensors = {tensor({1, 1}, 9, 0), tensor({3, 1}, 17, 1),
                                        tensor({1, 3}, 9, 0)};
  const Offset<void> op =
      w.table(pair(1, w.vector<int32_t>({0, 1, -1})), pair(2, w.vector<int32_t>({2})),
              pair(3, uint8_t{8}), pair(4, w.table(pair(0, int8_t{1}))));
  const Offset<void> subgraph =
      w.table(pair(0, w.vector(tensors)), pair(1, w.vector<int32_t>({0})),
              pair(2, w.vector<int32_t>({2})), pair(3, w.vector(vector{op})));
  const Offset<void> buffer = outside ? w.table(pair(1, kOutside), pair(2, uint64_t{2}))
                                      : w.table(pair(0, w.vector(weights)));
  w.Finish(
      w.table(pair(0, 3), pair(1, w.vector(vector{w.table(pair(0, int8_t{9}))})),
              pair(2, w.vector(vector{subgraph})), pair(4, w.vector(vector{w.table(), buffer}))),
      "TFL3");
  std::string file(reinterpret_cast<const char*>(w.GetBufferPointer()), w.GetSize());
  if (outside) file.append(kOutside - file.size(), 0).append(weights.begin(), weights.end());
  return file;
}

TEST(TfliteParse, BuffersMayLieInsideOrOutside) {
  for (const bool outside : {false, true}) {
    EXPECT_EQ(run(parse(Bytes::owning(dense_file(outside))), {{3}}), (Integers{3, 0, 21}));
  }
}

TEST(TfliteParse, ABufferThatIsCutOffIsAFileError) {
  EXPECT_THROW(parse(Bytes::owning(dense_file(true).substr(0, kOutside + 1))), FileError);
}

TEST(TfliteParse, DamageToAnyByteGivesAModelOrAnError) {
  const std::string file = dense_file(false);
  int refused = 0;
  for (size_t i = 0; i < file.size(); ++i) {
    for (const char byte : {'\x00', '\x01', '\x7f', '\xff'}) {
      std::string damaged = file;
      damaged[i] = byte;
      try {
        lower(parse(Bytes::owning(std::move(damaged))), {});
      } catch (const Error&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, std::ssize(file));
}

}  // namespace
}  // namespace assay::formats::tflite
