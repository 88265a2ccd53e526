#pragma once

#include <span>
#include <string>
#include <vector>

#include "assay/model.h"
#include "assay/tensor.h"
#include "formats/benchdnn/problem.h"
#include "graph/graph.h"

namespace assay::tools {

/// A benchdnn problem with its data, which is the same every time.
struct Workload {
  /// Throws as benchdnn::lower does, and LimitError if a tensor is too large.
  explicit Workload(const formats::benchdnn::Problem& problem, const Limits& limits = {});

  /// The descriptor, with every number.
  std::string shapes;
  /// Checked, and with the weights as constants in the layout that operators take.
  graph::Graph graph;
  std::vector<Tensor> inputs;
};

/// A session with its inputs and outputs on cache lines, where they stay from run to run.
class Trial {
 public:
  /// The graph's inputs and outputs need origins.
  Trial(const graph::Graph& graph, std::span<const TensorView> inputs, const Options& options);

  void run() { session_.run_into(inputs_, outputs_); }

  std::vector<Tensor> outputs() const;

  /// Those of all steps, joined by "+". It takes a run.
  std::string kernels();

 private:
  void* allocate(DType dtype, const Shape& shape);

  Model model_;
  Session session_;
  std::vector<std::vector<std::byte>> memory_;
  std::vector<TensorView> inputs_;
  std::vector<MutableTensorView> outputs_;
};

}  // namespace assay::tools
