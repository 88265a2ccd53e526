// A document as nested tables, which the binary and the text writer both walk.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "base/function_ref.h"
#include "formats/tosa/schema.h"

namespace assay::formats::tosa {

struct TreeField;
using Tree = std::vector<TreeField>;

/// An integer of 1, 4 or 8 bytes, and how text spells it.
struct Scalar {
  int64_t number;
  int size;
  std::string json;
};

struct TreeField {
  Field field;
  std::variant<Scalar, std::string, Bytes, std::vector<int32_t>, std::vector<std::string>, Tree,
               std::vector<Tree>>
      value;
};

/// Gives the offset in the file of a tensor's data, if that is to lie after the FlatBuffer.
using PlaceData = FunctionRef<std::optional<int64_t>(const Bytes&)>;

/// Throws UnsupportedError on a number that does not fit its field.
Tree to_tree(const Document& document);
Tree to_tree(const Document& document, PlaceData place);

}  // namespace assay::formats::tosa
