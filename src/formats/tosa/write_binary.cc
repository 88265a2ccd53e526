#include <flatbuffers/flatbuffer_builder.h>

#include "base/fail.h"
#include "formats/tosa/tree.h"
#include "formats/tosa/write.h"

namespace assay::formats::tosa {
namespace {

using Offset = flatbuffers::Offset<void>;

class BinaryWriter {
 public:
  explicit BinaryWriter(size_t expected_bytes) : builder_(expected_bytes + 1024) {}

  std::string_view finish(const Tree& root) {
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
      } else if (scalar->size == 8) {
        builder_.AddElement(slot, scalar->number);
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
    if (builder_.GetSize() + bytes.size() > kMostBytesInside + (64 << 20))
      fail<LimitError>("the graph exceeds the 2 GiB that a FlatBuffer can hold");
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

size_t aligned(size_t offset) { return (offset + 63) / 64 * 64; }

// The size of the FlatBuffer does not depend on the offsets in it, so a first pass finds it.
void write_with_data_outside(const Document& document, Sink sink) {
  constexpr size_t kMostKeptInside = 256;
  std::vector<Bytes> outside;
  const auto tree_before = [&](size_t end) {
    outside.clear();
    return to_tree(document, [&](const Bytes& data) -> std::optional<int64_t> {
      if (data.size() <= kMostKeptInside) return std::nullopt;
      end = aligned(end) + outside.emplace_back(data).size();
      return end - data.size();
    });
  };
  size_t end = BinaryWriter(0).finish(tree_before(0)).size();
  sink(BinaryWriter(0).finish(tree_before(end)));
  for (const Bytes& data : outside) {
    sink(std::string(aligned(end) - end, '\0'));
    sink(data.text());
    end = aligned(end) + data.size();
  }
}

}  // namespace

void write_binary(const Document& document, Sink sink, size_t most_inside) {
  size_t constants = 0, tensors = 0;
  for (const Block& block : document.blocks) {
    for (const TensorEntry& tensor : block.tensors)
      constants += tensor.data.size() + tensor.scale_data.size();
    tensors += block.tensors.size();
  }
  if (constants > most_inside) return write_with_data_outside(document, sink);
  // Growing would hold the constants twice.
  sink(BinaryWriter(std::min(constants + 512 * tensors, kMostBytesInside))
           .finish(to_tree(document)));
}

std::string write_binary(const Document& document) {
  std::string file;
  write_binary(document, [&](std::string_view piece) { file += piece; });
  return file;
}

}  // namespace assay::formats::tosa
