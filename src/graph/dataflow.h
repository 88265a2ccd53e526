#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "graph/graph.h"

namespace assay::graph {

/// Who writes and who reads each value of a subgraph, at the time when this was made. Nodes are
/// indices into Subgraph::nodes.
class Dataflow {
 public:
  explicit Dataflow(const Subgraph& subgraph);

  /// kNone for an input or a constant.
  int producer(ValueId value) const { return uses(value).producer; }

  /// In order. A node that takes the value twice is there twice.
  std::span<const int> readers(ValueId value) const { return uses(value).readers; }

  bool is_output(ValueId value) const { return uses(value).is_output; }

  /// The node that reads `value`, if nothing else sees it, so that it may be fused away; or kNone.
  int sole_reader(ValueId value) const;

 private:
  struct Uses {
    int producer = kNone;
    std::vector<int> readers;
    bool is_output = false;
  };

  const Uses& uses(ValueId value) const;

  std::unordered_map<ValueId, Uses> uses_;
};

}  // namespace assay::graph
