#include "formats/relaxed_json.h"

#include <flatbuffers/idl.h>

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

}  // namespace assay::formats
