#include "formats/cmsis/header_writer.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/text.h"
#include "formats/cmsis/headers.h"
#include "formats/tensors/packing.h"
#include "graph/elements.h"
#include "graph/tensor_type.h"

namespace assay::formats::cmsis {
namespace {

constexpr size_t kLongestPrefix = 60;
constexpr size_t kLineWidth = 100;

std::string prefix_from(std::string_view name) {
  std::string prefix = lower_case(name.substr(0, kLongestPrefix));
  const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
  std::ranges::replace_if(
      prefix, [&](char c) { return !is_letter(c) && (c < '0' || c > '9'); }, '_');
  return (prefix.empty() || !is_letter(prefix[0]) ? "case_" : "") + prefix + "_";
}

std::string c_type(DType dtype) {
  if (dtype == DType::kFloat32) return "float";
  if (dtype == DType::kBool) return "uint8_t";
  if (is_float(dtype)) fail<UnsupportedError>("C has no type for {}", name_of(dtype));
  return fmt::format("{}int{}_t", graph::is_unsigned(dtype) ? "u" : "", 8 * size_of(dtype));
}

std::string literal(const TensorView& tensor, int64_t offset) {
  if (tensor.dtype == DType::kFloat32) {
    const auto value = graph::load<float>(tensor.data, offset);
    if (std::isfinite(value)) return fmt::format("{:.8e}f", value);
    return std::isnan(value) ? "NAN" : value > 0 ? "INFINITY" : "-INFINITY";
  }
  const int64_t value = graph::load_integer(tensor.dtype, tensor.data, offset);
  return value == INT64_MIN ? "INT64_MIN" : fmt::to_string(value);
}

}  // namespace

// The full stop keeps a backslash in the title from continuing the comment.
HeaderWriter::HeaderWriter(std::string_view name, std::string_view title)
    : prefix_(prefix_from(name)), comment_(fmt::format("// {}.\n", printable(title))) {}

void HeaderWriter::word(std::string_view name, std::string_view value) {
  bodies_["config_data.h"] +=
      fmt::format("#define {} {}\n", macro_case(prefix_ + std::string(name)), value);
}

void HeaderWriter::macro(std::string_view name, int64_t value) {
  word(name, fmt::to_string(value));
}

void HeaderWriter::list(std::string_view name, std::span<const int64_t> values) {
  word(name, fmt::format("{{{}}}", fmt::join(values, ", ")));
}

void HeaderWriter::macros(std::string_view names, std::span<const int64_t> values) {
  const std::vector<std::string_view> each = split(names, " ");
  if (each.size() != values.size()) {
    fail<UnsupportedError>("the macros {} cannot hold {}", names, graph::to_string(values));
  }
  for (size_t i = 0; i < each.size(); ++i) macro(each[i], values[i]);
}

void HeaderWriter::array(std::string_view name, const TensorView& tensor) {
  if (tensor.dtype == DType::kInt4) {
    const Bytes packed = pack(tensor);
    return array(name, {DType::kInt8, Shape{static_cast<int64_t>(packed.size())}, packed.data()});
  }
  const int64_t size = graph::element_count(tensor.shape);
  if (size == 0) fail<UnsupportedError>("C has no empty arrays, and {} is one", name);
  std::string text = fmt::format("#include <{}.h>\n\nconst {} {}{}[{}] = {{",
                                 is_float(tensor.dtype) ? "math" : "stdint", c_type(tensor.dtype),
                                 prefix_, name, size);
  // Growing would hold the text twice, and pages that stay empty take no memory.
  text.reserve(text.size() + size * (2 + 5 * size_of(tensor.dtype)));
  size_t column = kLineWidth;
  for (int64_t i = 0; i < size; ++i) {
    const std::string entry = " " + literal(tensor, i) + ",";
    if (column + entry.size() > kLineWidth) {
      text += "\n   ";
      column = 3;
    }
    text += entry;
    column += entry.size();
  }
  bodies_[fmt::format("{}_data.h", name)] = std::move(text += "\n};\n");
}

std::map<std::string, std::string> HeaderWriter::files(const std::string& index) && {
  std::map<std::string, std::string> files = {{index, comment_}};
  for (auto& [name, body] : bodies_) {
    files[name] = std::move(body.insert(0, comment_ + "#pragma once\n"));
    files[index] += fmt::format("#include \"{}\"\n", name);
  }
  return files;
}

}  // namespace assay::formats::cmsis
