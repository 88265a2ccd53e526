// The tokens of MLIR's text.
#pragma once

#include <string>
#include <string_view>

#include "base/bytes.h"

namespace assay::formats::mlir {

/// Every method first passes over blanks and comments. Errors are FileErrors without a place: the
/// scanner stays at the fault, so that whoever catches one can add `place()`.
class Scanner {
 public:
  explicit Scanner(std::string_view text, size_t position = 0) : text_(text), at_(position) {}

  /// The next letter, or 0 at the end.
  char peek();
  bool at_end() { return position() == text_.size(); }
  size_t position();
  void seek(size_t position) { at_ = position; }
  /// "line 3, column 14".
  std::string place() const;

  bool sees(std::string_view token);
  bool take(std::string_view token);
  void expect(std::string_view token);
  /// Not if it is only the start of a longer word.
  bool take_word(std::string_view word);
  void expect_word(std::string_view word);

  /// Letters, digits and `_$.`; empty unless a letter or `_` is next.
  std::string_view word();
  /// With its sign, such as `%` or `^`. It may have a `-`, and start with a digit.
  std::string_view name(char sign);
  /// A decimal or hexadecimal literal, with any minus sign.
  std::string_view number();
  /// Digits alone, as the `4` of `4xi8`.
  int64_t count();
  /// What is between the quotes, with its escapes.
  std::string_view quoted();

  /// From an opening bracket of any kind, through the one that closes it.
  std::string_view bracketed();
  /// Whether `bracket` follows, without a blank before it.
  bool touches(char bracket) const { return at_ < text_.size() && text_[at_] == bracket; }

  /// Calls `item` for each entry of a list that commas separate, and takes `closing`.
  template <class Item>
  void list_until(std::string_view closing, const Item& item) {
    if (take(closing)) return;
    do item();
    while (take(","));
    expect(closing);
  }

  /// "expected `what`, but found ...".
  [[noreturn]] void fail_expecting(std::string_view what);

 private:
  std::string_view take_while(size_t from, bool (*belongs)(char));

  std::string_view text_;
  size_t at_;
};

/// The bytes that a string stands for.
std::string unescaped(std::string_view quoted);

/// The bytes of "0x0A1B", less the first `skipped`. Throws FileError unless it is such a string.
Bytes from_hex(std::string_view text, size_t skipped = 0);

}  // namespace assay::formats::mlir
