#include "formats/flat/relaxed_json.h"

#include <flatbuffers/idl.h>

#include <cmath>

#include "base/fail.h"
#include "base/text.h"

namespace assay::formats {

RelaxedJson::RelaxedJson(const std::string& text) {
  flatbuffers::IDLOptions options;
  options.allow_non_utf8 = true;
  flatbuffers::Parser parser(options);
  if (!parser.ParseFlexBuffer(text.c_str(), nullptr, &builder_)) {
    fail<FileError>("the text is truncated or malformed, at line {}", printable(parser.error_));
  }
  if (!flexbuffers::GetRoot(builder_.GetBuffer()).IsMap()) {
    fail<FileError>("the text must be an object in braces");
  }
}

std::optional<int64_t> whole_number(const flexbuffers::Reference& value) {
  const bool is_whole = value.IsFloat() ? value.AsDouble() == std::trunc(value.AsDouble()) &&
                                              std::abs(value.AsDouble()) < 0x1p63
                                        : value.IsIntOrUint() || value.IsBool();
  return is_whole ? std::optional(value.AsInt64()) : std::nullopt;
}

}  // namespace assay::formats
