#pragma once

#include <vector>

#include "assay/options.h"
#include "assay/tensor.h"
#include "formats/benchdnn/problem.h"
#include "graph/graph.h"

namespace assay::tools {

/// A benchdnn problem with its data, which is the same every time.
struct Workload {
  /// Throws as benchdnn::lower does, and LimitError if a tensor is too large.
  explicit Workload(const formats::benchdnn::Problem& problem, const Limits& limits = {});

  /// Checked, and with the weights as constants in the layout that operators take.
  graph::Graph graph;
  std::vector<Tensor> inputs;
};

}  // namespace assay::tools
