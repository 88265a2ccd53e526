#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assay::formats::cmsis {

/// A name, a number, a string with its quotes, or one other character.
struct Token {
  std::string text;
  int line = 0;
  /// Whether it is the first of a line, which a backslash may have continued.
  bool starts_line = false;
};

/// C source without its comments. Errors name `path` and the line.
std::vector<Token> tokenize(std::string_view source, const std::string& path);

bool is_name(std::string_view token);

}  // namespace assay::formats::cmsis
