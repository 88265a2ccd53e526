#include "formats/cmsis/tokens.h"

#include <algorithm>

#include "base/fail.h"

namespace assay::formats::cmsis {
namespace {

constexpr std::string_view kWordCharacters =
    "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.";
constexpr size_t kNowhere = std::string_view::npos;

// The length of the comment, blank or continued line end that `text` starts with; or 0.
size_t gap_length(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) {
    const size_t end = text.find("*/", 2);
    return end == kNowhere ? kNowhere : end + 2;
  }
  if (text.front() == '\\') {
    const size_t end = text.find_first_not_of(" \t\r", 1);
    return end != kNowhere && text[end] == '\n' ? end + 1 : 0;
  }
  return std::min(text.find_first_not_of(" \t\r\v\f"), text.size());
}

size_t token_length(std::string_view text) {
  if (text.front() == '"') {
    const size_t end = text.find_first_of("\"\n", 1);
    return end != kNowhere && text[end] == '"' ? end + 1 : 1;
  }
  size_t end = std::clamp<size_t>(text.find_first_not_of(kWordCharacters), 1, text.size());
  // The sign of an exponent belongs to its number.
  const bool is_decimal = text.find_first_not_of("0123456789.") + 1 == end && end > 1;
  if (is_decimal && (text[end - 1] == 'e' || text[end - 1] == 'E') &&
      text.substr(end, 1).find_first_of("+-") == 0) {
    end = std::min(text.find_first_not_of(kWordCharacters, end + 1), text.size());
  }
  return end;
}

}  // namespace

std::vector<Token> tokenize(std::string_view source, const std::string& path) {
  std::vector<Token> tokens;
  int line = 1;
  bool starts_line = true;
  while (!source.empty()) {
    size_t length = gap_length(source);
    if (length == kNowhere) fail<FileError>("{}:{}: the comment does not end", path, line);
    if (source.front() == '\n') {
      length = 1;
      starts_line = true;
    } else if (length == 0) {
      length = token_length(source);
      tokens.push_back({std::string(source.substr(0, length)), line, starts_line});
      starts_line = false;
    }
    line += static_cast<int>(std::count(source.begin(), source.begin() + length, '\n'));
    source.remove_prefix(length);
  }
  return tokens;
}

bool is_name(std::string_view token) {
  constexpr size_t kDigits = 10;
  return kWordCharacters.find(token.front(), kDigits) != kNowhere && token.front() != '.';
}

}  // namespace assay::formats::cmsis
