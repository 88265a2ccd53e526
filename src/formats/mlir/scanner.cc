#include "formats/mlir/scanner.h"

#include <algorithm>
#include <array>

#include "base/fail.h"
#include "base/parse.h"
#include "base/text.h"

namespace assay::formats::mlir {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool starts_word(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_';
}

bool continues_word(char letter) {
  return starts_word(letter) || is_digit(letter) || letter == '$' || letter == '.';
}

constexpr unsigned kNoDigit = 0x100;
constexpr auto kHexDigits = [] {
  std::array<uint16_t, 256> digits{};
  digits.fill(kNoDigit);
  for (uint16_t i = 0; i < 16; ++i)
    digits["0123456789abcdef"[i]] = digits["0123456789ABCDEF"[i]] = i;
  return digits;
}();

// At least kNoDigit unless both letters are digits.
unsigned byte_at(const char* letters) {
  return kHexDigits[static_cast<uint8_t>(letters[0])] << 4U |
         kHexDigits[static_cast<uint8_t>(letters[1])];
}

}  // namespace

size_t Scanner::position() {
  while (at_ < text_.size()) {
    const char letter = text_[at_];
    if (letter == ' ' || letter == '\n' || letter == '\t' || letter == '\r') {
      ++at_;
    } else if (letter == '/' && text_.substr(at_).starts_with("//")) {
      at_ = std::min(text_.find('\n', at_), text_.size());
    } else {
      break;
    }
  }
  return at_;
}

char Scanner::peek() { return at_end() ? '\0' : text_[at_]; }

std::string Scanner::place() const {
  const std::string_view before = text_.substr(0, at_);
  return fmt::format("line {}, column {}", 1 + std::ranges::count(before, '\n'),
                     at_ - (before.rfind('\n') + 1) + 1);
}

bool Scanner::sees(std::string_view token) { return text_.substr(position()).starts_with(token); }

bool Scanner::take(std::string_view token) {
  if (!sees(token)) return false;
  at_ += token.size();
  return true;
}

void Scanner::expect(std::string_view token) {
  if (!take(token)) fail_expecting(quote(token));
}

bool Scanner::take_word(std::string_view word) {
  const size_t end = position() + word.size();
  return (end >= text_.size() || !continues_word(text_[end])) && take(word);
}

void Scanner::expect_word(std::string_view word) {
  if (!take_word(word)) fail_expecting(quote(word));
}

std::string_view Scanner::take_while(size_t from, bool (*belongs)(char)) {
  const size_t start = at_;
  for (at_ = from; at_ < text_.size() && belongs(text_[at_]);) ++at_;
  return text_.substr(start, at_ - start);
}

std::string_view Scanner::word() {
  return starts_word(peek()) ? take_while(at_, continues_word) : std::string_view();
}

std::string_view Scanner::name(char sign) {
  const auto belongs = [](char letter) { return continues_word(letter) || letter == '-'; };
  if (peek() != sign || at_ + 1 == text_.size() || !belongs(text_[at_ + 1]))
    fail_expecting(fmt::format("a name that starts with {}", sign));
  return take_while(at_ + 1, belongs);
}

std::string_view Scanner::number() {
  const size_t start = position(), digits = start + (touches('-') ? 1 : 0);
  if (digits == text_.size() || !is_digit(text_[digits])) fail_expecting("a number");
  const std::string_view mantissa = take_while(digits, continues_word);
  const bool has_exponent = (mantissa.ends_with('e') || mantissa.ends_with('E')) &&
                            !text_.substr(digits).starts_with("0x");
  if (has_exponent && (touches('-') || touches('+'))) take_while(at_ + 1, is_digit);
  return text_.substr(start, at_ - start);
}

int64_t Scanner::count() {
  const size_t start = position();
  const std::optional<int64_t> number = number_in<int64_t>(take_while(start, is_digit));
  if (number) return *number;
  seek(start);
  fail_expecting("a whole number");
}

std::string_view Scanner::quoted() {
  if (peek() != '"') fail_expecting("a string");
  const size_t start = at_ + 1;
  for (size_t end = text_.find('"', start); end != text_.npos; end = text_.find('"', end + 1)) {
    const size_t backslashes = end - 1 - text_.find_last_not_of('\\', end - 1);
    if (backslashes % 2 == 1) continue;
    const std::string_view contents = text_.substr(start, end - start);
    if (contents.find('\n') != contents.npos) break;
    at_ = end + 1;
    return contents;
  }
  fail<FileError>("the string does not end on its line");
}

std::string_view Scanner::bracketed() {
  constexpr std::string_view kOpening = "<([{", kClosing = ">)]}";
  const size_t start = position();
  if (kOpening.find(peek()) == kOpening.npos) fail_expecting("an opening bracket");
  std::string awaited;
  do {
    const char letter = peek();
    if (letter == '"') {
      quoted();
      continue;
    }
    // Affine maps and sets have these inside parentheses.
    if (take("->") || (awaited.ends_with(')') && (take(">=") || take("<=")))) continue;
    if (const size_t kind = kOpening.find(letter); kind != kOpening.npos) {
      awaited += kClosing[kind];
    } else if (letter == awaited.back()) {
      awaited.pop_back();
    } else if (at_end() || kClosing.find(letter) != kClosing.npos) {
      fail_expecting(quote({&awaited.back(), 1}));
    }
    ++at_;
  } while (!awaited.empty());
  return text_.substr(start, at_ - start);
}

void Scanner::fail_expecting(std::string_view what) {
  const std::string_view rest = text_.substr(position(), 24);
  fail<FileError>(
      "expected {}, but found {}", what,
      rest.empty() ? "the end of the file" : quote(rest.substr(0, rest.find_first_of(" \r\n"))));
}

std::string unescaped(std::string_view quoted) {
  std::string text;
  for (size_t i = 0; i < quoted.size(); ++i) {
    if (quoted[i] != '\\' || i + 1 == quoted.size()) {
      text += quoted[i];
    } else if (i + 2 < quoted.size() && byte_at(&quoted[i + 1]) < kNoDigit) {
      text += static_cast<char>(byte_at(&quoted[i + 1]));
      i += 2;
    } else {
      const char letter = quoted[++i];
      text += letter == 'n' ? '\n' : letter == 't' ? '\t' : letter;
    }
  }
  return text;
}

Bytes from_hex(std::string_view text, size_t skipped) {
  const size_t start = 2 + 2 * skipped;
  if (!text.starts_with("0x") || text.size() % 2 != 0 || text.size() < start)
    fail<FileError>("the string must be 0x and two digits for each byte, but is {}", quote(text));
  std::vector<uint8_t> bytes((text.size() - start) / 2);
  unsigned seen = 0;
  const char* letters = text.data() + start;
  for (uint8_t& byte : bytes) {
    const unsigned value = byte_at(letters);
    seen |= value;
    byte = static_cast<uint8_t>(value);
    letters += 2;
  }
  if (seen >= kNoDigit) fail<FileError>("the string has a letter that is no hexadecimal digit");
  return Bytes::owning(std::move(bytes));
}

}  // namespace assay::formats::mlir
