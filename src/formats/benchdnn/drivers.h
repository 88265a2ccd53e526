// The kinds of problem. benchdnn calls each a driver.
#pragma once

#include <string_view>

#include "formats/benchdnn/problem.h"

namespace assay::formats::benchdnn {

struct Driver {
  std::string_view name;
  /// A descriptor.
  std::string_view example;
  /// Throws InputError.
  Sizes (*parse)(std::string_view descriptor);
  /// Its own columns of --perf-template=csv.
  std::string_view csv_columns;
  /// Whether it has --dir, --mb and --alg, and the channels of oneDNN's tensors are axis 1.
  bool has_images = true;
};

/// Throws InputError if there is none.
const Driver& driver_named(std::string_view name);

}  // namespace assay::formats::benchdnn
