#pragma once

#include <string>
#include <string_view>

namespace assay::formats::cmsis {

/// A name, a number, a string with its quotes, or one other character. Empty at the end.
struct Token {
  std::string_view text;
  int line = 0;
  /// Whether it is the first of a line, which a backslash may have continued.
  bool starts_line = false;

  explicit operator bool() const { return !text.empty(); }
};

/// A stretch of a header, which is read again when it is needed, since tokens would take a hundred
/// times the memory of the weights that they spell.
struct Source {
  std::string_view text;
  int line = 1;

  /// Up to the end of `token`, which follows it in the same text.
  void extend(const Token& token);
};

/// Goes through C source without its comments. Errors name `path` and the line.
class Lexer {
 public:
  /// With `skips_directives`, the lines that start with # are passed over, but for the first.
  Lexer(const Source& source, const std::string& path, bool skips_directives = false);

  const Token& peek() const { return next_; }
  Token take();

 private:
  Token scan();

  std::string_view rest_;
  int line_;
  bool starts_line_;
  bool skips_directives_;
  const std::string* path_;
  Token next_;
};

bool is_name(std::string_view token);

}  // namespace assay::formats::cmsis
