// A document as nested tables, which the binary and the text writer both walk.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "formats/tosa/schema.h"

namespace assay::formats::tosa {

struct TreeField;
using Tree = std::vector<TreeField>;

/// An integer of 1 or 4 bytes, and how text spells it.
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

/// Throws UnsupportedError on a number that does not fit its field.
Tree to_tree(const Document& document);

}  // namespace assay::formats::tosa
