#include "tools/eval/labels.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <optional>
#include <unordered_map>

#include "base/fail.h"
#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"
#include "formats/sniff.h"
#include "formats/tensors/npy.h"
#include "graph/elements.h"
#include "graph/tensor_type.h"
#include "tools/json.h"

namespace assay::tools {
namespace {

using Cells = std::vector<std::string_view>;

bool is_class_number(double value) {
  return value >= 0 && value < 0x1p53 && value == std::trunc(value);
}

// A line ends in LF, CR LF or CR.
int64_t line_number(std::string_view text, std::string_view line) {
  const std::string_view before = text.substr(0, line.data() - text.data());
  return 1 + std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r'));
}

std::string_view unquoted(std::string_view cell) {
  cell = trimmed(cell);
  const bool has_quotes = cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"');
  return has_quotes ? cell.substr(1, cell.size() - 2) : cell;
}

// Empty cells stay, since pandas gives its index no title; but not those at the end.
Cells cells_of(std::string_view line) {
  line = trimmed(line);
  const bool has_marks = line.find_first_of(",;\t") != line.npos;
  Cells cells = has_marks ? Cells() : split(line, " ");
  bool is_quoted = false;
  for (size_t at = 0, start = 0; has_marks && at <= line.size(); ++at) {
    if (at < line.size() && line[at] == '"') is_quoted = !is_quoted;
    if (at < line.size() && (is_quoted || line.substr(at, 1).find_first_of(",;\t") != 0)) continue;
    cells.push_back(line.substr(start, at - start));
    start = at + 1;
  }
  std::ranges::transform(cells, cells.begin(), unquoted);
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

std::optional<Json> json_list_in(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  if (first == text.npos || text[first] != '[') return std::nullopt;
  const auto refuse_nesting = [](int depth, Json::parse_event_t, const Json&) {
    if (depth > 1) fail<FileError>("the JSON list must be flat; if it is one-hot, take its argmax");
    return true;
  };
  Json list = Json::parse(text, refuse_nesting, /*allow_exceptions=*/false);
  if (!list.is_array()) fail<FileError>("it starts as a JSON list, but is truncated or malformed");
  return list;
}

std::string text_of(const Json& entry) {
  return entry.is_string() ? entry.get<std::string>() : entry.dump();
}

class LabelReader {
 public:
  explicit LabelReader(const ClassNames& names) : has_names_(!names.empty()) {
    for (size_t i = 0; i < names.size(); ++i) {
      const auto [entry, is_new] = numbers_.emplace(lower_case(names[i]), i);
      if (!is_new) entry->second = kSeveral;
    }
  }

  Labels read_list(const Json& list) const {
    Labels labels;
    for (const Json& entry : list) {
      const std::optional<int64_t> label = class_of(text_of(entry));
      if (!label) refuse(fmt::format("entry {}", labels.classes.size()), text_of(entry));
      labels.classes.push_back(*label);
    }
    return labels;
  }

  Labels read_table(std::string_view text) {
    Labels labels;
    bool may_be_header = true;
    for (const std::string_view line : split(text, "\r\n")) {
      Cells cells = cells_of(line);
      if (cells.empty() || cells[0].starts_with('#')) continue;
      // A class's name may hold blanks and commas.
      if (numbers_.contains(lower_case(unquoted(line)))) cells = {unquoted(line)};
      const std::optional<int64_t> label = label_in(cells);
      if (!label && may_be_header && take_header(cells)) {
        may_be_header = !column_ && headers_ < kMostHeaders && cells.size() > 1;
        continue;
      }
      may_be_header = false;
      if (!label) refuse(fmt::format("line {}", line_number(text, line)), line);
      labels.classes.push_back(*label);
      const auto file = std::find_if(cells.begin(), cells.end() - 1, [](std::string_view cell) {
        return !cell.empty() && !number_in<double>(cell);
      });
      if (file != cells.end() - 1) labels.files.emplace_back(*file);
    }
    if (labels.files.size() != labels.classes.size()) labels.files.clear();
    return labels;
  }

 private:
  static constexpr int64_t kSeveral = -1;
  static constexpr int kMostHeaders = 3;

  std::optional<int64_t> class_of(std::string_view cell) const {
    if (const auto named = numbers_.find(lower_case(cell)); named != numbers_.end()) {
      if (named->second == kSeveral) fail<FileError>("several classes are named {}", quote(cell));
      return named->second;
    }
    // As a float, since numpy.savetxt writes 3 as 3.000000000000000000e+00.
    const std::optional<double> number = number_in<double>(cell);
    if (!number || !is_class_number(*number)) return std::nullopt;
    return static_cast<int64_t>(*number);
  }

  // Without a header, a row of numbers alone does not say which is the label.
  std::optional<int64_t> label_in(const Cells& cells) const {
    if (column_) return *column_ < cells.size() ? class_of(cells[*column_]) : std::nullopt;
    const bool starts_with_file = cells[0].find_first_of("./_0123456789") != cells[0].npos ||
                                  (!cells[0].empty() && headers_ == 0);
    if (cells.size() > 1 && (cells.size() > 3 || number_in<double>(cells[0]) || !starts_with_file))
      return std::nullopt;
    return class_of(cells.back());
  }

  bool take_header(const Cells& cells) {
    if (number_in<double>(cells[0])) return false;
    ++headers_;
    for (size_t i = 0; i < cells.size() && cells.size() > 1; ++i) {
      if (lists("label labels class class_id target y category", lower_case(cells[i]))) column_ = i;
    }
    if (cells.size() == 2 && cells[0].empty()) column_ = 1;
    // Such as "True label", above one column.
    if (column_ && cells.size() == 2 &&
        cells[1].data() - cells[0].data() == std::ssize(cells[0]) + 1 &&
        cells[1].data()[-1] == ' ') {
      column_.reset();
    }
    return true;
  }

  [[noreturn]] void refuse(const std::string& place, std::string_view text) const {
    fail<FileError>("{} must be one class number, from 0 up, but is {}; {}", place, quote(text),
                    has_names_ ? "no class has that name" : "--classes turns names into numbers");
  }

  bool has_names_;
  std::unordered_map<std::string, int64_t> numbers_;
  /// Of the label, if a header has said so.
  std::optional<size_t> column_;
  int headers_ = 0;
};

std::string sample_name(const std::string& file) {
  return lower_case(std::filesystem::path(file.substr(file.rfind('\\') + 1)).stem().string());
}

}  // namespace

std::vector<int64_t> labels_of(const TensorView& array) {
  if (array.shape.empty() || graph::element_count(array.shape) != array.shape[0]) {
    fail<InputError>("the labels must be one class number for each sample, but have the shape {}{}",
                     graph::to_string(array.shape),
                     array.shape.size() == 2 ? "; if they are one-hot, take their argmax" : "");
  }
  std::vector<int64_t> labels;
  for (int64_t i = 0; i < array.shape[0]; ++i) {
    const double value = graph::load_real(array.dtype, array.data, i);
    if (!is_class_number(value)) {
      fail<InputError>("sample {}: the label must be a class number, from 0 up, but is {}", i,
                       value);
    }
    labels.push_back(static_cast<int64_t>(value));
  }
  return labels;
}

Labels labels_in_text(std::string_view text, const ClassNames& names) {
  LabelReader reader(names);
  const std::optional<Json> list = json_list_in(text);
  return list ? reader.read_list(*list) : reader.read_table(text);
}

Labels read_labels(const std::string& path, const ClassNames& names, const Limits& limits) {
  const Bytes file = read_file_or_pipe(path, limits.file_bytes);
  return in_context(path, [&] {
    if (formats::is_npy(file)) return Labels{labels_of(formats::read_npy(file))};
    if (file.text().find('\0') != std::string_view::npos) {
      formats::refuse_foreign(file, "labels in .npy or as text");
    }
    return labels_in_text(without_bom(file.text()), names);
  });
}

ClassNames read_class_names(const std::string& argument, const Limits& limits) {
  std::error_code ignored;
  const bool is_list =
      argument.find(',') != std::string::npos && !std::filesystem::exists(argument, ignored);
  const Bytes file =
      is_list ? Bytes::owning(argument) : read_file_or_pipe(argument, limits.file_bytes);
  const std::string_view text = formats::text_of(file, argument);
  ClassNames names;
  if (const auto list = in_context(argument, [&] { return json_list_in(text); })) {
    for (const Json& entry : *list) names.push_back(text_of(entry));
    return names;
  }
  for (const std::string_view line : split(text, is_list ? "," : "\r\n")) {
    std::string_view name = unquoted(line);
    // A line may start with its own number.
    const size_t end = name.find_first_of(" \t:,");
    if (end != name.npos && number_in<size_t>(name.substr(0, end)) == names.size())
      name = unquoted(name.substr(end + 1));
    if (!name.empty()) names.emplace_back(name);
  }
  if (names.empty()) fail<FileError>("{}: it names no class", argument);
  return names;
}

std::vector<int64_t> labels_by_name(const Labels& labels, const std::vector<std::string>& files) {
  std::unordered_map<std::string, int64_t> by_name;
  for (size_t i = 0; i < labels.files.size(); ++i) {
    const auto entry = by_name.emplace(sample_name(labels.files[i]), labels.classes[i]).first;
    if (entry->second != labels.classes[i])
      fail<InputError>("it has two labels for {}", quote(labels.files[i]));
  }
  std::vector<int64_t> classes;
  for (const std::string& file : files) {
    const auto found = by_name.find(sample_name(file));
    if (found == by_name.end()) fail<InputError>("it has no label for {}", quote(file));
    classes.push_back(found->second);
  }
  return classes;
}

}  // namespace assay::tools
