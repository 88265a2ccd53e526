// Types, attributes and locations in MLIR's text, which bytecode also has for TOSA's own.
#pragma once

#include <unordered_map>

#include "formats/mlir/ir.h"
#include "formats/mlir/scanner.h"

namespace assay::formats::mlir {

/// What Assay has no use for is passed over, and gets the kind kOther.
class AttributeParser {
 public:
  AttributeParser(Scanner& scanner, Module& module) : scanner_(scanner), module_(module) {}

  const Type* type();
  /// One type, or any number in parentheses.
  std::vector<const Type*> types();
  const Type* function_type();

  const Attribute* attribute();
  /// Appends the entries of a `{...}`.
  void dictionary(Dictionary& entries);
  /// A string, or the name after an `@`.
  std::string_view string();
  std::string_view symbol();
  const Attribute* text_attribute(std::string_view text);

  /// Null unless a `loc(...)` is next.
  const Attribute* optional_location();

  /// A line such as `#name = attribute` or `!name = type`.
  void define_alias();

 private:
  const Type* tensor();
  const Type* dialect_type();
  Type block_scaled();
  const Attribute* number();
  const Attribute* dialect_attribute();
  const Attribute* named_attribute();
  const Attribute* dense();
  const Attribute* dense_array();
  const Attribute* location();
  const Attribute* file_or_name();

  Scanner& scanner_;
  Module& module_;
  int depth_ = 0;
  std::unordered_map<std::string_view, const Type*> type_aliases_;
  std::unordered_map<std::string_view, const Attribute*> aliases_;
  /// Locations are mostly defined at the end of the file.
  std::unordered_map<std::string_view, Attribute*> awaited_;
};

}  // namespace assay::formats::mlir
