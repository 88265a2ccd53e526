#include "formats/sniff.h"

#include "base/fail.h"
#include "base/text.h"

namespace assay::formats {
namespace {

void refuse_utf16(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    fail<FileError>("the file is UTF-16 text; save it as UTF-8");
  }
}

}  // namespace

bool is_json(const Bytes& file) {
  const std::string_view text = without_bom(file.text());
  const size_t first = text.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && text[first] == '{';
}

std::string_view text_of(const Bytes& file, std::string_view path) {
  return in_context(path, [&] {
    refuse_utf16(file.text());
    if (file.text().find('\0') != std::string_view::npos) refuse_foreign(file, "text in UTF-8");
    return without_bom(file.text());
  });
}

void refuse_foreign(const Bytes& file, std::string_view expected) {
  const std::string_view text = file.text();
  if (text.empty()) fail<FileError>("the file is empty; expected {}", expected);
  refuse_utf16(text);
  if (text.starts_with("PK\x03\x04")) {
    fail<FileError>("the file is not {}: it is a zip archive, as .npz is; unpack it", expected);
  }
  fail<FileError>("the file is not {}: it starts with {}", expected, quote(text.substr(0, 16)));
}

}  // namespace assay::formats
