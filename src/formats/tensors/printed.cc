#include "formats/tensors/printed.h"

#include <algorithm>
#include <map>
#include <optional>

#include <span>
#include <utility>
#include "base/fail.h"
#include "base/parse.h"
#include "base/text.h"
#include "formats/c_array.h"

namespace assay::formats {
namespace {

using Words = std::vector<std::string_view>;

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kBlanks = " \t";
constexpr std::string_view kSeparators = " \t,;\"()[]{}";
constexpr std::string_view kHexDigits = "0123456789abcdefABCDEF";

bool is_hex(std::string_view word) {
  return !word.empty() && word.find_first_not_of(kHexDigits) == kNowhere;
}

bool is_number(std::string_view word) {
  return is_hex(without_0x(word)) || number_in<double>(word) ||
         (word.ends_with('f') && number_in<double>(word.substr(0, word.size() - 1))) ||
         lists("true false", lower_case(word));
}

// Such as "[12:00:01.250]", "[  1.25]" or "[INFO]", but not a row of an array.
std::string_view without_stamps(std::string_view line) {
  for (;;) {
    const std::string_view text = trimmed(line);
    const size_t end = text.starts_with('<') ? text.find('>') : text.find(']');
    if (text.find_first_of("[<") != 0 || end == kNowhere) return line;
    const Words inside = split(text.substr(1, end - 1), kSeparators);
    const std::string_view rest = text.substr(end + 1);
    const bool precedes_number = trimmed(rest).find_first_of("+-0123456789abcdefABCDEF") == 0;
    if (std::ranges::all_of(inside, is_number) && (inside.size() != 1 || !precedes_number))
      return line;
    line = rest;
  }
}

// What follows a logger's or a heading's last mark.
std::string_view after_prefix(std::string_view line) {
  if (const size_t type = line.find("dtype="); type != kNowhere) line = line.substr(0, type);
  if (const size_t shape = line.find("], shape="); shape != kNowhere) line = line.substr(0, shape);
  line = without_stamps(line);
  if (const size_t call = line.find("(["); call != kNowhere) return line.substr(call);
  const size_t mark = line.find_last_of(":=>|");
  if (mark == kNowhere) return line;
  // A bare time of day ends with its blank.
  const bool is_time = line[mark] == ':' && mark >= 5 && line[mark - 3] == ':' &&
                       is_hex(line.substr(mark - 2, 2)) && is_hex(line.substr(mark + 1, 2));
  const size_t end = is_time ? line.find_first_of(kBlanks, mark) : mark + 1;
  return without_stamps(line.substr(std::min(end, line.size())));
}

// A prefix without its changing parts, which is the same in all lines from one source.
std::string voice_of(std::string_view prefix) {
  std::string voice;
  for (const std::string_view word : split(prefix, " \t:()[]<>=|")) {
    if (word.find_first_of("0123456789") == kNowhere) voice += word;
  }
  return voice;
}

struct Line {
  std::string_view prefix;
  Words cells;
  bool is_list = false;
  /// Of a row of a hexdump.
  std::optional<uint64_t> offset;

  bool is_data() const { return !cells.empty() && std::ranges::all_of(cells, is_number); }
};

// The groups of 2 or 4 digits, up to the gap before the column of characters.
Words bytes_in(std::span<const std::string_view> words, bool is_swapped) {
  Words bytes;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    const ptrdiff_t gap = i == 0 ? 1 : word.begin() - words[i - 1].end();
    const bool is_middle = gap == 2 && i == 8 && words[0].size() == 2;
    if (!is_hex(word) || (gap != 1 && !is_middle)) break;
    if (word.size() != 2 && (word.size() != 4 || words[0].size() != 4)) break;
    if (word.size() == 4 && is_swapped) bytes.push_back(word.substr(2));
    bytes.push_back(word.substr(0, 2));
    if (word.size() == 4 && !is_swapped) bytes.push_back(word.substr(2));
  }
  return bytes;
}

std::optional<Line> as_hexdump(std::string_view line) {
  const Words words = split(line, kBlanks);
  for (size_t i = 0; i + 1 < std::min<size_t>(words.size(), 8); ++i) {
    const bool has_colon = words[i].ends_with(':');
    const std::string_view digits = without_0x(words[i].substr(0, words[i].size() - has_colon));
    if (digits.size() < (has_colon ? 4 : 6) || digits.size() > 16 || !is_hex(digits)) continue;
    const bool is_address = words[i].starts_with("00") || words[i].starts_with("0x");
    if (!is_address && !(has_colon && digits.size() >= 8)) continue;
    // Without a colon, groups of 4 digits are hexdump's little-endian words.
    Words bytes = bytes_in(std::span(words).subspan(i + 1), !has_colon);
    if (bytes.empty()) continue;
    // Decimal numbers after an offset have no column of characters, and differ in width.
    const auto next = std::ranges::upper_bound(
        words, std::max(bytes.back().data(), bytes[0].data()), {}, &std::string_view::data);
    if (next != words.end() && next->begin() - std::prev(next)->end() == 1) continue;
    return Line{line.substr(0, words[i].begin() - line.begin()), std::move(bytes), false,
                hex_in(digits)};
  }
  return std::nullopt;
}

Line parse_line(std::string_view text) {
  if (std::optional<Line> row = as_hexdump(text)) return std::move(*row);
  text = text.substr(0, std::min(text.find("//"), text.find(" # ")));
  const std::string_view data = after_prefix(text);
  return {text.substr(0, data.begin() - text.begin()), split(data, kSeparators),
          data.find_first_of(",;[{") != kNowhere};
}

class Collector {
 public:
  Collector(std::string_view source, int64_t most) : printed_{source}, most_(most) {}

  /// Takes the lines of a hexdump that hold no bytes: "*" for repeated rows, and the last offset.
  bool takes_mark(std::string_view text) {
    text = trimmed(text);
    if (!printed_.is_hexdump) return false;
    if (text == "*") return is_repeating_ = true;
    const std::optional<uint64_t> offset = text.size() >= 6 ? hex_in(text) : std::nullopt;
    if (offset) repeat_until(*offset);
    return offset.has_value();
  }

  void add(const Line& line) {
    if (line.offset) {
      if (!printed_.is_hexdump) first_offset_ = *line.offset;
      printed_.is_hexdump = true;
      repeat_until(*line.offset);
      row_bytes_ = line.cells.size();
    }
    printed_.is_list |= line.is_list;
    printed_.cells.insert(printed_.cells.end(), line.cells.begin(), line.cells.end());
  }

  void add_break() { printed_.breaks.push_back(printed_.cells.size()); }
  bool is_empty() const { return printed_.cells.empty(); }
  Printed finish() { return std::move(printed_); }

 private:
  void repeat_until(uint64_t offset) {
    if (!std::exchange(is_repeating_, false)) return;
    Words& cells = printed_.cells;
    while (cells.size() < std::min<uint64_t>(offset - first_offset_, most_ + 1)) {
      const std::string_view above = cells[cells.size() - row_bytes_];
      cells.push_back(above);
    }
  }

  Printed printed_;
  int64_t most_;
  uint64_t first_offset_ = 0;
  size_t row_bytes_ = 0;
  bool is_repeating_ = false;
};

Printed array_in(std::string_view text, const Words& initializers, int64_t count) {
  Printed best{text};
  for (const std::string_view initializer : initializers) {
    Printed array{.source = text, .is_list = true};
    for_each_element(initializer, [&](std::string_view element) {
      array.cells.push_back(element);
      return true;
    });
    const bool had_count = std::ssize(best.cells) == count;
    if (had_count && std::ssize(array.cells) == count && array.cells != best.cells)
      fail<FileError>("it has several arrays of {} elements; keep one in a file", count);
    if (!had_count && (std::ssize(array.cells) == count || array.cells.size() > best.cells.size()))
      best = std::move(array);
  }
  return best;
}

// That of the heading's own source if it prints numbers, and else that which prints the most.
std::string voice_of_data(std::string_view heading, const Words& lines) {
  std::map<std::string, size_t> counts;
  for (const std::string_view text : lines) {
    const Line line = parse_line(text);
    if (line.is_data()) counts[voice_of(line.prefix)] += line.cells.size();
  }
  const std::string own = voice_of(heading);
  const auto best = std::ranges::max_element(counts, {}, [&](const auto& entry) {
    return std::pair(own.starts_with(entry.first), entry.second);
  });
  return best == counts.end() ? "" : best->first;
}

}  // namespace

std::string without_colours(std::string_view text) {
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at, 2) == "\x1b[") {
      at = std::min(text.find_first_not_of("0123456789;?", at + 2), text.size());
    } else if (text[at] != '\0') {
      plain += text[at];
    }
  }
  return plain;
}

Printed printed_in_file(std::string_view text, int64_t count, int64_t most) {
  if (const Words arrays = initializers_in(text); !arrays.empty())
    return array_in(text, arrays, count);
  Collector collector(text, most);
  for (const std::string_view each : split(text, "\r\n")) {
    if (trimmed(each).starts_with('#') || collector.takes_mark(each)) continue;
    const Line line = parse_line(each);
    if (line.cells.empty()) continue;
    // A line that starts with a number is data, so that a slip in it is reported.
    if (is_number(line.cells[0]) &&
        (line.is_data() || !collector.is_empty() || is_number(line.cells[line.cells.size() / 2]))) {
      collector.add(line);
    } else {
      collector.add_break();
    }
  }
  return collector.finish();
}

Printed printed_in_log(std::string_view log, std::string_view heading, std::string_view lines,
                       int64_t most) {
  Collector collector(log, most);
  // In "tensor=5" the number is the heading's own.
  const Line first = parse_line(heading);
  const bool has_colon = trimmed(first.prefix).ends_with(':');
  if (first.is_data() && (has_colon || first.is_list)) collector.add(first);
  const Words texts = split(lines, "\r\n");
  const std::string voice = voice_of_data(heading, texts);
  for (const std::string_view text : texts) {
    if (collector.takes_mark(text)) continue;
    const Line line = parse_line(text);
    if (line.is_data() && voice_of(line.prefix) == voice) {
      collector.add(line);
    } else {
      collector.add_break();
    }
  }
  return collector.finish();
}

}  // namespace assay::formats
