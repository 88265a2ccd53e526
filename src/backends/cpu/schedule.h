#pragma once

#include <unordered_map>
#include <vector>

#include "backends/cpu/steps/step.h"
#include "graph/graph.h"
#include "runtime/variables.h"

namespace assay::cpu {

/// What the fast engine does for a graph: its steps, and where each tensor lies.
class Schedule {
 public:
  Schedule(const graph::Graph& graph, int threads);

  const std::vector<Step>& steps(size_t subgraph) const { return steps_[subgraph]; }

  /// The value whose memory `value` uses: itself, unless it is a view.
  graph::ValueId owner(graph::ValueId value) const { return owners_[value]; }
  /// How many bytes into its owner `value` starts.
  size_t view_offset(graph::ValueId value) const { return view_offsets_[value]; }

  /// The owners that lie in the memory of a variable, and which that is.
  const std::unordered_map<graph::ValueId, int>& in_variables() const { return in_variables_; }

  /// A constant lies where it is, and any other value in `arena` or in one of the `variables`.
  void* address(graph::ValueId value, std::byte* arena, runtime::Variables& variables) const;

  /// The arena starts with the scratch memory, which all steps share.
  size_t arena_bytes() const { return arena_bytes_; }
  size_t scratch_bytes() const { return scratch_bytes_; }

 private:
  void drop_views(std::vector<Step>& steps);
  void share_variables();
  void place_tensors(const graph::Subgraph& subgraph, const std::vector<Step>& steps);

  const graph::Graph& graph_;
  std::vector<std::vector<Step>> steps_;
  std::vector<graph::ValueId> owners_;
  std::vector<size_t> view_offsets_;
  std::vector<size_t> offsets_;
  std::unordered_map<graph::ValueId, int> in_variables_;
  size_t scratch_bytes_ = 0;
  size_t arena_bytes_ = 0;
};

}  // namespace assay::cpu
