// The values that each integer tensor can hold, whatever the inputs, and what that proves.
#pragma once

#include <vector>

#include "graph/graph.h"
#include "ops/bounding.h"

namespace assay::passes {

class ValueRanges {
 public:
  /// Bounds a checked graph, which must outlive it, from its types, weights and clamps.
  explicit ValueRanges(const graph::Graph& graph, ops::Weights weights = ops::Weights::kRead);

  ops::Interval of(graph::ValueId value) const;

  /// Whether no REQUIRE of a node can fail. It is false of every node with effects.
  bool is_proven(size_t subgraph, size_t node) const { return proofs_[subgraph][node].holds; }

  /// Of the intermediate result of a node that has the least room to spare.
  ops::Demand demand(size_t subgraph, size_t node) const { return proofs_[subgraph][node].demand; }

  /// Whether that holds of all nodes without effects.
  bool proves_all() const { return proves_all_; }

 private:
  struct Proof {
    bool holds = false;
    ops::Demand demand;
  };

  const graph::Graph& graph_;
  std::vector<ops::Interval> ranges_;
  std::vector<std::vector<Proof>> proofs_;
  bool proves_all_ = true;
};

/// Sets Node::is_checked where the ranges leave a REQUIRE open.
void mark_checked_nodes(graph::Graph& graph);

}  // namespace assay::passes
