#include <flatbuffers/flatbuffer_builder.h>

#include "base/fail.h"
#include "formats/tosa/tree.h"
#include "formats/tosa/write.h"

namespace assay::formats::tosa {
namespace {

using Offset = flatbuffers::Offset<void>;

class BinaryWriter {
 public:
  std::string finish(const Tree& root) {
    builder_.Finish(add(root), "TOSA");
    return {reinterpret_cast<const char*>(builder_.GetBufferPointer()), builder_.GetSize()};
  }

 private:
  // What a table points to has to be written before the table is started.
  Offset add(const Tree& tree) {
    std::vector<Offset> targets;
    for (const TreeField& field : tree) {
      targets.push_back(
          std::visit([this](const auto& value) { return this->add(value); }, field.value));
    }
    const flatbuffers::uoffset_t start = builder_.StartTable();
    for (size_t i = 0; i < tree.size(); ++i) {
      const flatbuffers::voffset_t slot = flatbuffers::FieldIndexToOffset(tree[i].field.slot);
      const Scalar* scalar = std::get_if<Scalar>(&tree[i].value);
      if (scalar == nullptr) {
        builder_.AddOffset(slot, targets[i]);
      } else if (scalar->size == 1) {
        builder_.AddElement(slot, static_cast<uint8_t>(scalar->number));
      } else {
        builder_.AddElement(slot, static_cast<int32_t>(scalar->number));
      }
    }
    return builder_.EndTable(start);
  }

  static Offset add(const Scalar& /*inline_value*/) { return {}; }

  Offset add(const std::string& text) { return builder_.CreateSharedString(text).Union(); }

  Offset add(const std::vector<int32_t>& numbers) { return builder_.CreateVector(numbers).Union(); }

  Offset add(const Bytes& bytes) {
    // The margin is for the tables and names around the data.
    constexpr size_t kMostBytes = FLATBUFFERS_MAX_BUFFER_SIZE - (size_t{128} << 20);
    if (builder_.GetSize() + bytes.size() > kMostBytes) {
      fail<LimitError>("the constants exceed the {} bytes that a binary file can hold", kMostBytes);
    }
    builder_.ForceVectorAlignment(bytes.size(), 1, 8);
    return builder_.CreateVector(bytes.as<uint8_t>().data(), bytes.size()).Union();
  }

  template <class Item>
  Offset add(const std::vector<Item>& items) {
    std::vector<Offset> offsets;
    offsets.reserve(items.size());
    for (const Item& item : items) offsets.push_back(add(item));
    return builder_.CreateVector(offsets).Union();
  }

  flatbuffers::FlatBufferBuilder builder_;
};

}  // namespace

std::string write_binary(const Document& document) {
  return BinaryWriter().finish(to_tree(document));
}

}  // namespace assay::formats::tosa
