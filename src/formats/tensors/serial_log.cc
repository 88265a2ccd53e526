#include "formats/tensors/serial_log.h"

#include <algorithm>
#include <string>

#include <utility>
#include "base/parse.h"
#include "base/text.h"

namespace assay::formats {
namespace {

constexpr size_t kLongestHeading = 200;

bool is_letter(char c) { return c >= 'a' && c <= 'z'; }

// The places just after each use of `word` on its own.
std::vector<size_t> ends_of(std::string_view text, std::string_view word) {
  std::vector<size_t> ends;
  for (size_t at = text.find(word); at != text.npos; at = text.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || !is_letter(text[at - 1])) && (end == text.size() || !is_letter(text[end])))
      ends.push_back(end);
  }
  return ends;
}

std::optional<int> number_after(std::string_view text, std::string_view words) {
  for (const std::string_view word : split(words, " ")) {
    for (const size_t end : ends_of(text, word)) {
      std::string_view rest = text.substr(end);
      rest.remove_prefix(std::min(rest.find_first_not_of(" \t#_-=:[("), rest.size()));
      const size_t digits = std::min(rest.find_first_not_of("0123456789"), rest.size());
      // In "tensor: 1, 2, 3" and "tensor: -5" the numbers are values.
      const std::string_view link = text.substr(end, text.size() - rest.size() - end);
      const std::string_view next = trimmed(rest.substr(digits));
      const bool is_followed =
          !next.empty() && next.find_first_not_of(" ,-.]0123456789") == next.npos;
      const bool is_value =
          link.find_first_of(":=") != link.npos && (link.ends_with('-') || is_followed);
      if (is_value) continue;
      if (const std::optional<int> number = number_in<int>(rest.substr(0, digits))) return number;
    }
  }
  return std::nullopt;
}

}  // namespace

Mention mention_in(std::string_view text) {
  const std::string words = lower_case(text.substr(0, kLongestHeading));
  Mention mention{number_after(words, "tensor"), number_after(words, "layer node op operator")};
  const bool is_output = !ends_of(words, "output").empty();
  if (!ends_of(words, "input").empty() && !is_output && !mention.tensor) {
    // A layer's input is not that layer's dump.
    return mention.layer ? Mention() : Mention{.input = number_after(words, "input").value_or(0)};
  }
  return mention;
}

std::vector<LogSection> sections_of(std::string_view log) {
  std::vector<LogSection> sections;
  int64_t number = 1;
  auto counted = log.begin();
  for (const std::string_view line : split(log, "\r\n")) {
    // The characters beside a hexdump's bytes may spell anything, but follow two blanks.
    const size_t gap = line.rfind("  ");
    const bool is_row = gap != line.npos && gap > 32 && line.size() - gap <= 20;
    const Mention mention = mention_in(is_row ? line.substr(0, gap) : line);
    const auto end = line.end();
    if (mention) {
      number += std::count(std::exchange(counted, line.begin()), line.begin(), '\n');
      sections.push_back({mention, number, line, {end, end}});
    } else if (!sections.empty()) {
      sections.back().lines = {sections.back().lines.begin(), end};
    }
  }
  return sections;
}

}  // namespace assay::formats
