#pragma once

#include <string>

#include "assay/options.h"

namespace assay::python {

/// With the names that they were made from, by which they are shown and pickled.
struct NamedOptions : Options {
  std::string engine_name;
  std::string arithmetic_name;
  std::string level_name;
  std::string signature_name;

  /// They refer to this.
  Options with_signature() const {
    Options options = *this;
    options.signature = signature_name;
    return options;
  }
};

}  // namespace assay::python
