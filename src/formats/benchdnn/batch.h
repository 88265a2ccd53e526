#pragma once

#include <span>
#include <string>
#include <vector>

#include "assay/options.h"
#include "formats/benchdnn/drivers.h"

namespace assay::formats::benchdnn {

struct Batch {
  Mode mode;
  std::vector<Problem> problems;
  /// An argument that would have changed the problems, had any followed it; or empty.
  std::string late_option;
};

/// The problems that benchdnn's driver would run for these arguments, in its order.
/// An error names the batch file and the line.
Batch read_batch(const Driver& driver, std::span<const std::string> arguments,
                 const Limits& limits = {});

/// The arguments that give `problem` alone.
std::vector<std::string> arguments_of(const Problem& problem);

}  // namespace assay::formats::benchdnn
