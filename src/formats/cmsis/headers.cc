#include "formats/cmsis/headers.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <span>

#include "base/fail.h"
#include "base/file.h"
#include "base/text.h"
#include "formats/sniff.h"
#include "graph/limits.h"

namespace assay::formats::cmsis {
namespace {

namespace fs = std::filesystem;
using Tokens = std::span<const Token>;

size_t position_of(Tokens tokens, std::string_view text) {
  return std::ranges::find(tokens, text, &Token::text) - tokens.begin();
}

std::optional<DType> type_in(Tokens declarator) {
  for (const Token& token : declarator) {
    if (const std::optional<DType> dtype = type_named(token.text)) return dtype;
  }
  return std::nullopt;
}

Source source_of(Tokens tokens) {
  Source source;
  for (const Token& token : tokens) source.extend(token);
  return source;
}

std::vector<Source> sizes_in(Tokens declarator) {
  std::vector<Source> sizes;
  for (size_t open = 0; (open = position_of(declarator, "[")) < declarator.size();) {
    declarator = declarator.subspan(open + 1);
    sizes.push_back(source_of(declarator.first(position_of(declarator, "]"))));
    if (sizes.back().text.empty()) return {};
  }
  return sizes;
}

void define(Definitions& definitions, const Definition& definition) {
  const auto [entry, is_new] = definitions.try_emplace(lower_case(definition.name), definition);
  if (is_new) return;
  const Definition& first = entry->second;
  Lexer a(first.value, first.path, true), b(definition.value, definition.path, true);
  while (a.peek() || b.peek()) {
    if (a.take().text == b.take().text) continue;
    fail<FileError>("{} has another value at {}:{}", definition.where(), first.path, first.line);
  }
}

class Reader {
 public:
  explicit Reader(const Limits& limits) : limits_(limits) {}

  void read(const std::string& path, int64_t depth) {
    std::error_code ignored;
    if (!seen_.insert(fs::weakly_canonical(path, ignored)).second) return;
    graph::check_nesting("headers", depth, limits_);
    const Bytes file = headers.files.emplace_back(read_file(path, limits_.file_bytes));
    Lexer lexer({text_of(file, path)}, path);
    std::vector<Token> declarator;
    Token equals;
    Source value;
    while (const Token token = lexer.take()) {
      if (token.text == "#" && token.starts_line) {
        std::vector<Token> words;
        while (lexer.peek() && !lexer.peek().starts_line) words.push_back(lexer.take());
        read_directive(path, words, depth);
      } else if (token.text == ";") {
        if (equals) read_declaration(path, declarator, equals, value);
        declarator.clear();
        equals = {};
        value = {};
      } else if (equals) {
        value.extend(token);
      } else if (token.text == "=") {
        equals = token;
      } else {
        declarator.push_back(token);
      }
    }
    if (equals) fail<FileError>("{}:{}: the declaration does not end", path, equals.line);
  }

  Headers headers;

 private:
  void read_directive(const std::string& path, Tokens words, int64_t depth) {
    if (words.size() < 2) return;
    const std::string operand(words[1].text);
    if (words[0].text == "define") {
      define(headers.macros, {operand, path, words[1].line, source_of(words.subspan(2))});
    } else if (words[0].text == "include" && operand.front() == '"') {
      const fs::path name = operand.substr(1, operand.size() - 2);
      in_context(fmt::format("{}:{}", path, words[1].line),
                 [&] { read((fs::path(path).parent_path() / name).string(), depth + 1); });
    }
  }

  void read_declaration(const std::string& path, Tokens declarator, const Token& equals,
                        const Source& value) {
    const Tokens head = declarator.first(position_of(declarator, "["));
    if (head.empty() || !is_name(head.back().text)) {
      fail<FileError>("{}:{}: the declaration has no name", path, equals.line);
    }
    define(headers.arrays, {std::string(head.back().text), path, head.back().line, value,
                            type_in(head), sizes_in(declarator)});
  }

  const Limits& limits_;
  std::set<fs::path> seen_;
};

}  // namespace

std::string Definition::where() const { return fmt::format("{}:{}: {}", path, line, name); }

std::string Definition::word() const {
  Lexer lexer(value, path, true);
  const Token first = lexer.take();
  return lexer.peek() ? "" : lower_case(first.text);
}

// CMSIS-NN's older names for its types are q7_t, q15_t and so on.
std::optional<DType> type_named(std::string_view name) {
  using enum DType;
  static const std::map<std::string_view, DType> types = {
      {"int8_t", kInt8},    {"q7_t", kInt8},         {"uint8_t", kUint8},
      {"int16_t", kInt16},  {"q15_t", kInt16},       {"int32_t", kInt32},
      {"q31_t", kInt32},    {"int", kInt32},         {"int64_t", kInt64},
      {"q63_t", kInt64},    {"float16_t", kFloat16}, {"_Float16", kFloat16},
      {"__fp16", kFloat16}, {"float32_t", kFloat32}, {"float", kFloat32}};
  const auto found = types.find(name);
  return found == types.end() ? std::nullopt : std::optional(found->second);
}

std::string macro_case(std::string name) {
  for (char& letter : name) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return name;
}

Headers read_headers(const std::string& path, const Limits& limits) {
  Reader reader(limits);
  reader.read(path, 0);
  return std::move(reader.headers);
}

}  // namespace assay::formats::cmsis
