#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include "base/function_ref.h"
#include "graph/graph.h"
#include "kernels/conv/convolution.h"

namespace assay::runtime {

/// Lets the steps of an unrolled loop share one kernel, and so one copy of its packed weights.
class ConvolutionCache {
 public:
  using Make = FunctionRef<std::unique_ptr<kernels::Kernel>(kernels::Convolution)>;

  ConvolutionCache(const graph::Graph& graph, const graph::Subgraph& subgraph);

  /// What `make` gives for `problem`, or gave for an equal problem of the same operator.
  std::shared_ptr<const kernels::Kernel> get(const std::string& op, kernels::Convolution problem,
                                             Make make);

 private:
  struct Entry {
    std::string op;
    kernels::Convolution problem;
    std::shared_ptr<const kernels::Kernel> kernel;
  };

  /// The latest for each constant that several nodes take as their weights.
  std::unordered_map<const void*, Entry> entries_;
};

}  // namespace assay::runtime
