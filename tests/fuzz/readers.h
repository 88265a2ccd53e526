// What the fuzzer does with an input, for each of the readers.
#pragma once

#include <span>
#include <string_view>

namespace assay::fuzz {

struct Reader {
  std::string_view name;
  bool is_text;
  /// Reads the file, and prepares and runs what it holds. An assay::Error is a proper answer, and
  /// any other exception a finding.
  void (*exercise)(std::string_view file);
};

std::span<const Reader> readers();

}  // namespace assay::fuzz
