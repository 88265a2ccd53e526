// All sections of MLIR's bytecode that its operations refer to by number.
#pragma once

#include <array>

#include "formats/mlir/byte_reader.h"
#include "formats/mlir/ir.h"

namespace assay::formats::mlir {

/// The first version of the container that has each.
namespace since {
inline constexpr uint64_t kDialectVersions = 1, kRegionSections = 2, kUseLists = 3,
                          kOptionalLocations = 4, kProperties = 5, kLatest = 6;
}

class BytecodeTables {
 public:
  /// Reads the module's file. Attributes and types are decoded when they are first asked for.
  explicit BytecodeTables(Module& module);

  struct OperationName {
    std::string_view name;
    /// Whether the writer knew it. The properties of any other are a dictionary.
    bool is_registered = true;
  };

  uint64_t version() const { return version_; }
  ByteReader operations() const { return sections_[kOperations]; }

  const OperationName& operation_name(uint64_t index) const;
  ByteReader properties(uint64_t index) const;
  const Attribute* attribute(uint64_t index);
  const Type* type(uint64_t index);

 private:
  enum Section {
    kStrings,
    kDialects,
    kEntries,
    kEntrySizes,
    kOperations,
    kResources,
    kResourceSizes,
    kProperties = 8
  };

  template <class Decoded>
  struct Entry {
    std::string_view dialect;
    ByteReader bytes;
    bool is_text = false;
    const Decoded* decoded = nullptr;
  };

  void read_strings();
  void read_dialects();
  void read_entries();
  void read_resources();
  std::string_view string(ByteReader& reader) const;
  std::string_view dialect(ByteReader& reader) const;
  Attribute builtin_attribute(ByteReader& reader);
  Attribute builtin_location(uint64_t code, ByteReader& reader);
  Attribute builtin_elements(uint64_t code, ByteReader& reader);
  Type builtin_type(ByteReader& reader);
  Type quantized_type(ByteReader& reader);

  Module& module_;
  ByteReader file_;
  uint64_t version_ = 0;
  int depth_ = 0;
  std::array<ByteReader, kProperties + 1> sections_;
  std::vector<std::string_view> strings_;
  std::vector<std::string_view> dialects_;
  std::vector<OperationName> names_;
  std::vector<Entry<Attribute>> attributes_;
  std::vector<Entry<Type>> types_;
  std::vector<std::string_view> resource_keys_;
  std::vector<ByteReader> properties_;
};

}  // namespace assay::formats::mlir
