// A folder of CMSIS-NN's unit-test vectors.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "assay/options.h"
#include "assay/tensor.h"
#include "graph/graph.h"

namespace assay::formats::cmsis {

struct Vectors {
  graph::Graph graph;
  /// The graph's inputs for each run. State carries from one to the next.
  std::vector<std::vector<Tensor>> runs;
  /// The outputs of the last run.
  std::vector<Tensor> expected;
  /// No float may lie further from its expected value.
  double largest_tolerance = 0;
};

/// `path` is the folder's test_data.h. `operator_name` is empty, or overrides what the folder's
/// macros and name suggest.
Vectors read_vectors(const std::string& path, std::string_view operator_name,
                     const Options& options);

/// Throws InputError, with the choices, unless read_vectors takes this name.
void check_operator_name(std::string_view name);

}  // namespace assay::formats::cmsis
