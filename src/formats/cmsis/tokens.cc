#include "formats/cmsis/tokens.h"

#include <algorithm>

#include <utility>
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

void Source::extend(const Token& token) {
  if (text.empty()) *this = {token.text, token.line};
  text = {text.begin(), token.text.end()};
}

Lexer::Lexer(const Source& source, const std::string& path, bool skips_directives)
    : rest_(source.text),
      line_(source.line),
      starts_line_(!skips_directives),
      skips_directives_(skips_directives),
      path_(&path),
      next_(scan()) {}

Token Lexer::take() {
  const Token token = std::exchange(next_, scan());
  while (skips_directives_ && next_.starts_line && next_.text == "#") {
    for (next_ = scan(); next_ && !next_.starts_line;) next_ = scan();
  }
  return token;
}

Token Lexer::scan() {
  while (!rest_.empty()) {
    size_t length = gap_length(rest_);
    if (length == kNowhere) fail<FileError>("{}:{}: the comment does not end", *path_, line_);
    if (rest_.front() == '\n') {
      length = 1;
      starts_line_ = true;
    } else if (length == 0) {
      const Token token{rest_.substr(0, token_length(rest_)), line_,
                        std::exchange(starts_line_, false)};
      rest_.remove_prefix(token.text.size());
      return token;
    }
    line_ += static_cast<int>(std::count(rest_.begin(), rest_.begin() + length, '\n'));
    rest_.remove_prefix(length);
  }
  return {.line = line_};
}

bool is_name(std::string_view token) {
  constexpr size_t kDigits = 10;
  return kWordCharacters.find(token.front(), kDigits) != kNowhere && token.front() != '.';
}

}  // namespace assay::formats::cmsis
