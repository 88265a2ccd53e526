#pragma once

#include <span>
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
  std::span<const int> readers(ValueId value) const {
    const Uses& found = uses(value);
    return {readers_.data() + found.first_reader, static_cast<size_t>(found.reader_count)};
  }

  bool is_output(ValueId value) const { return uses(value).is_output; }

  /// Whether it must be made as it is: it is an output, or an operand of a checked node.
  bool is_pinned(ValueId value) const { return uses(value).is_pinned; }

  /// The node that reads `value`, if nothing else sees it, so that it may be fused away; or kNone.
  int sole_reader(ValueId value) const;

 private:
  struct Uses {
    ValueId value = kNone;
    int producer = kNone;
    int first_reader = 0;  // In `readers_`.
    int reader_count = 0;
    bool is_output = false;
    bool is_pinned = false;
  };

  size_t position_of(ValueId value) const;
  const Uses& uses(ValueId value) const { return uses_[position_of(value)]; }

  // A hash table, at most half full. One entry for each value of the graph would be too many for
  // each of a thousand subgraphs.
  std::vector<Uses> uses_;
  std::vector<int> readers_;
};

}  // namespace assay::graph
