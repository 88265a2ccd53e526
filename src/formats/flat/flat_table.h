// Reads untrusted FlatBuffers by slot number, verifying each part as it is reached.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"

namespace assay::formats {

/// Whether `file` carries this FlatBuffers file identifier.
bool has_identifier(const Bytes& file, std::string_view identifier);

/// A table. An absent one behaves as if all its fields were absent; absent strings and vectors
/// read as empty. Every accessor throws FileError on damage.
class FlatTable {
 public:
  FlatTable() = default;
  static FlatTable root(const Bytes& file);

  bool has(int slot) const;

  /// The slots that the writer's schema had up to the last one present.
  int slot_count() const;

  template <class T>
  T scalar(int slot, T absent = {}) const {
    const std::byte* field = scalar_field(slot, sizeof(T));
    if (field != nullptr) std::memcpy(&absent, field, sizeof(T));
    return absent;
  }
  bool flag(int slot, bool absent = false) const { return scalar<uint8_t>(slot, absent) != 0; }

  /// A vector of `Stored`, with its elements converted to `T`.
  template <class Stored, class T = Stored>
  std::vector<T> scalars(int slot) const {
    const std::span<const std::byte> field = vector_field(slot, sizeof(Stored));
    std::vector<T> values(field.size() / sizeof(Stored));
    for (size_t i = 0; i < values.size(); ++i) {
      Stored value;
      std::memcpy(&value, field.data() + i * sizeof(Stored), sizeof(Stored));
      values[i] = value;
    }
    return values;
  }

  /// A vector of bytes, without a copy.
  Bytes bytes(int slot) const;
  std::string_view text(int slot) const;
  std::vector<std::string> texts(int slot) const;
  FlatTable table(int slot) const;
  std::vector<FlatTable> tables(int slot) const;
  size_t table_count(int slot) const;

 private:
  struct File;

  FlatTable(std::shared_ptr<File> file, const uint8_t* table);

  const std::byte* scalar_field(int slot, size_t size) const;
  std::span<const std::byte> vector_field(int slot, size_t element_size) const;
  const uint8_t* target(int slot) const;

  std::shared_ptr<File> file_;
  const uint8_t* table_ = nullptr;
};

}  // namespace assay::formats
