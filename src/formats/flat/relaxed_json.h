#pragma once

#include <flatbuffers/flexbuffers.h>

#include <optional>
#include <string>

namespace assay::formats {

/// JSON as FlatBuffers reads it: keys need no quotes, and lists may end in a comma.
class RelaxedJson {
 public:
  /// Throws FileError, with the line and column, unless `text` is an object.
  explicit RelaxedJson(const std::string& text);

  flexbuffers::Map root() const { return flexbuffers::GetRoot(builder_.GetBuffer()).AsMap(); }

 private:
  flexbuffers::Builder builder_;
};

/// Of an integer, a boolean, or a float without a fraction that fits.
std::optional<int64_t> whole_number(const flexbuffers::Reference& value);

}  // namespace assay::formats
