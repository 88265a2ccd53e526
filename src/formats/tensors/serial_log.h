// The tensors in what a device printed.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace assay::formats {

/// What a heading or a file's name says: "layer 3 CONV_2D tensor 25", "Tensor #25", "layer_3".
struct Mention {
  std::optional<int> tensor;
  std::optional<int> layer;
  /// Of "input" or "input 1", without either of those.
  std::optional<int> input;

  explicit operator bool() const { return tensor || layer || input; }
};

Mention mention_in(std::string_view text);

struct LogSection {
  Mention mention;
  int64_t line = 0;
  std::string_view heading;
  /// Up to the next heading.
  std::string_view lines;
};

/// `log` has no colour codes.
std::vector<LogSection> sections_of(std::string_view log);

}  // namespace assay::formats
