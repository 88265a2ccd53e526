#include "formats/c_array.h"

#include <optional>
#include <string>

#include <algorithm>
#include "base/fail.h"
#include "base/parse.h"
#include "base/text.h"
#include "formats/mlir/program.h"

namespace assay::formats {
namespace {

constexpr std::string_view kBlanks = " \t\r\n\\";

// The length of the comment or string that `text` starts with, or 0.
size_t length_of_aside(std::string_view text) {
  const auto through = [&](std::string_view end, size_t from) {
    const size_t at = text.find(end, from);
    return at == std::string_view::npos ? text.size() : at + end.size();
  };
  if (text.starts_with("//")) return through("\n", 2);
  if (text.starts_with("/*")) return through("*/", 2);
  if (!text.starts_with('"')) return 0;
  const size_t end = text.find_first_of("\"\n", 1);
  return end == std::string_view::npos ? text.size() : end + 1;
}

std::optional<char> byte_in(std::string_view element) {
  while (element.ends_with('u') || element.ends_with('U')) element.remove_suffix(1);
  std::optional<int> value = number_in<int>(element);
  if (without_0x(element) != element)
    value = static_cast<int>(std::min<uint64_t>(hex_in(element).value_or(256), 256));
  if (!value || *value < -128 || *value > 255) return std::nullopt;
  return static_cast<char>(*value);
}

// A FlatBuffer has its identifier after the first four bytes.
bool starts_as_model(std::string_view bytes) {
  return bytes.size() >= 8 && (bytes.substr(4, 4) == "TFL3" || bytes.substr(4, 4) == "TOSA");
}

// Empty unless it is a model.
std::string model_in(std::string_view initializer) {
  std::string bytes;
  for_each_element(initializer, [&](std::string_view element) {
    const std::optional<char> byte = byte_in(element);
    if (!byte && starts_as_model(bytes))
      fail<FileError>("element {} of the model's array is {}, and no byte", bytes.size(),
                      quote(element));
    if (byte) bytes += *byte;
    return byte && (bytes.size() != 8 || starts_as_model(bytes));
  });
  return starts_as_model(bytes) ? bytes : "";
}

}  // namespace

std::vector<std::string_view> initializers_in(std::string_view source) {
  std::vector<std::string_view> initializers;
  size_t start = 0;
  int64_t depth = 0;
  char previous = 0;
  for (size_t at = 0; at < source.size();) {
    if (const size_t aside = length_of_aside(source.substr(at))) {
      at += aside;
      continue;
    }
    const char letter = source[at++];
    if (letter == '{' && (depth > 0 || previous == '=')) {
      if (depth++ == 0) start = at;
    } else if (letter == '}' && depth > 0) {
      if (--depth == 0) initializers.push_back(source.substr(start, at - 1 - start));
    }
    if (kBlanks.find(letter) == std::string_view::npos) previous = letter;
  }
  // That of a file that was cut short.
  if (depth > 0) initializers.push_back(source.substr(start));
  return initializers;
}

void for_each_element(std::string_view initializer, FunctionRef<bool(std::string_view)> visit) {
  for (size_t at = 0; at < initializer.size();) {
    if (const size_t aside = length_of_aside(initializer.substr(at))) {
      at += aside;
      continue;
    }
    const size_t end =
        std::min(initializer.find_first_of(" \t\r\n\\,{}/\"", at), initializer.size());
    if (end > at && !visit(initializer.substr(at, end - at))) return;
    at = std::max(end, at + 1);
  }
}

Bytes unwrap_model(const Bytes& file) {
  // Every FlatBuffer has a zero byte near its start, and JSON has no `= {`.
  const std::string_view text = without_bom(file.text());
  const size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos || text[first] == '{' ||
      text.substr(0, 16).find('\0') != std::string_view::npos || starts_as_model(text) ||
      mlir::is_mlir(file)) {
    return file;
  }
  std::string model;
  for (const std::string_view initializer : initializers_in(text)) {
    std::string bytes = model_in(initializer);
    if (bytes.empty() || bytes == model) continue;
    if (!model.empty()) fail<FileError>("it has the arrays of several models; keep one in a file");
    model = std::move(bytes);
  }
  return model.empty() ? file : Bytes::owning(std::move(model)).aligned(16);
}

}  // namespace assay::formats
