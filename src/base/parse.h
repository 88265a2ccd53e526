// Numbers and words in text.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace assay {

/// The number that is all of `text`, which may start with "+"; nothing unless it fits `Number`.
template <class Number>
std::optional<Number> number_in(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// libc++ has no std::from_chars for floats before version 20.
template <>
std::optional<double> number_in(std::string_view text);

std::string_view without_0x(std::string_view text);

/// The hexadecimal number that is all of `text`, with or without "0x".
std::optional<uint64_t> hex_in(std::string_view text);

/// Whether `word` is among `words`, which spaces separate.
bool lists(std::string_view words, std::string_view word);

}  // namespace assay
