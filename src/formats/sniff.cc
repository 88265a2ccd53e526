#include "formats/sniff.h"

#include "base/fail.h"
#include "base/text.h"

namespace assay::formats {

bool is_json(const Bytes& file) {
  const std::string_view text = without_bom(file.text());
  const size_t first = text.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && text[first] == '{';
}

void refuse_foreign(const Bytes& file, std::string_view expected) {
  const std::string_view text = file.text();
  if (text.empty()) fail<FileError>("the file is empty; expected {}", expected);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    fail<FileError>("the file is UTF-16 text; save it as UTF-8");
  }
  fail<FileError>("the file is not {}: it starts with {}", expected, quote(text.substr(0, 16)));
}

}  // namespace assay::formats
