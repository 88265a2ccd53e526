#include "base/parse.h"

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <string>
#ifdef __APPLE__
#include <xlocale.h>
#endif

#include "base/text.h"

namespace assay {

template <>
std::optional<double> number_in(std::string_view text) {
  static const locale_t c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  // strtod would also take leading spaces and hexadecimal numbers.
  if (text.empty() || text.find_first_of(" \t\n\v\f\rxX") != text.npos) return std::nullopt;
  const std::string terminated(text);
  char* end = nullptr;
  errno = 0;
  const double value = strtod_l(terminated.c_str(), &end, c_locale);
  const bool is_out_of_range = errno == ERANGE && (value == 0 || std::isinf(value));
  if (end != terminated.c_str() + terminated.size() || is_out_of_range) return std::nullopt;
  return value;
}

bool lists(std::string_view words, std::string_view word) {
  // Lowering calls this often, so it does not allocate.
  for (size_t at = 0; !word.empty() && (at = words.find(word, at)) != std::string_view::npos;
       ++at) {
    const size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' '))
      return word.find(' ') == std::string_view::npos;
  }
  return false;
}

std::string_view without_0x(std::string_view text) {
  return text.substr(text.starts_with("0x") || text.starts_with("0X") ? 2 : 0);
}

std::optional<uint64_t> hex_in(std::string_view text) {
  text = without_0x(text);
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, 16);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace assay
