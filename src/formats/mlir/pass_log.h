// What `mlir-opt --mlir-print-ir-after-all` prints.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assay::formats::mlir {

/// A module or a function, under a heading.
struct PassDump {
  /// Such as "Canonicalizer (canonicalize)".
  std::string pass;
  bool is_before = false;
  /// That of the heading, from 1.
  int64_t line = 0;
  /// Of the text after the heading, up to the next one.
  size_t position = 0;
  size_t size = 0;
};

/// None unless it is such a log.
std::vector<PassDump> dumps_in(std::string_view log);

}  // namespace assay::formats::mlir
