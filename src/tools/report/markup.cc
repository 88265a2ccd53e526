#include "tools/report/markup.h"

#include <utility>

#include "base/text.h"

namespace assay::tools {

std::string markup_text(std::string_view text) {
  static constexpr std::pair<std::string_view, std::string_view> kEscapes[] = {
      {"&", "&amp;"},
      {"<", "&lt;"},
      {">", "&gt;"},
      {"\"", "&quot;"},
      // XML cannot hold these two, even as references.
      {"\uFFFE", "\uFFFD"},
      {"\uFFFF", "\uFFFD"}};
  std::string escaped = printable(text);
  for (const auto& [from, to] : kEscapes) {
    for (size_t at = escaped.find(from); at != std::string::npos; at = escaped.find(from, at + 1)) {
      escaped.replace(at, from.size(), to);
    }
  }
  return escaped;
}

}  // namespace assay::tools
