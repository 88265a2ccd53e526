// The macros and arrays of C headers that hold nothing but data.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "assay/dtype.h"
#include "assay/options.h"
#include "base/bytes.h"
#include "formats/cmsis/tokens.h"

namespace assay::formats::cmsis {

/// A macro, an array, or a pointer that is NULL or stands for an array.
struct Definition {
  std::string name;
  std::string path;
  int line = 0;
  /// What follows the macro's name, or the "=".
  Source value;
  /// Of an array.
  std::optional<DType> dtype;
  /// What stands between each pair of an array's brackets. Empty if a size is left open.
  std::vector<Source> sizes;

  /// The value in lower case, if it is one token; or else nothing.
  std::string word() const;

  /// "path:line: name".
  std::string where() const;
};

/// By their names in lower case.
using Definitions = std::map<std::string, Definition>;

struct Headers {
  Definitions macros;
  Definitions arrays;
  /// What those point into.
  std::vector<Bytes> files;
};

/// The element type that C or CMSIS-NN calls so.
std::optional<DType> type_named(std::string_view name);

/// A name in capitals, as macros are spelled.
std::string macro_case(std::string name);

/// Follows #include "...", reading each file once. Other directives are passed over.
Headers read_headers(const std::string& path, const Limits& limits);

}  // namespace assay::formats::cmsis
