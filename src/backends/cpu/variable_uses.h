// Finds the variables that a run need not copy.
#pragma once

#include <vector>

#include "backends/cpu/steps/step.h"

namespace assay::cpu {

/// A variable whose memory can stand for the tensor that is read from it.
struct SharedVariable {
  int variable;
  size_t read;  // The step that has no more to do.
  /// If one step makes the new value out of the old one in that memory: it, and the write, which
  /// has no more to do either.
  std::optional<std::pair<size_t, size_t>> update_and_write;
};

/// `steps` are those of the main subgraph without its views, and `owners` says for each value whose
/// memory it uses.
std::vector<SharedVariable> find_shared_variables(const graph::Graph& graph,
                                                  const std::vector<Step>& steps,
                                                  const std::vector<graph::ValueId>& owners);

}  // namespace assay::cpu
