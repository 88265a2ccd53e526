#include "graph/dataflow.h"

#include <bit>
#include <utility>

namespace assay::graph {

Dataflow::Dataflow(const Subgraph& subgraph) {
  size_t most_values = subgraph.outputs.size();
  for (const Node& node : subgraph.nodes) most_values += node.inputs.size() + node.outputs.size();
  uses_.resize(std::bit_ceil(2 * most_values + 1));
  const auto of = [&](ValueId value) -> Uses& {
    Uses& uses = uses_[position_of(value)];
    uses.value = value;
    return uses;
  };

  for (const Node& node : subgraph.nodes) {
    for (const ValueId value : node.inputs) ++of(value).reader_count;
  }
  int readers = 0;
  for (Uses& uses : uses_) {
    uses.first_reader = std::exchange(readers, readers + uses.reader_count);
    uses.reader_count = 0;
  }
  readers_.resize(readers);
  for (int index = 0; index < std::ssize(subgraph.nodes); ++index) {
    const Node& node = subgraph.nodes[index];
    for (const ValueId value : node.inputs) {
      Uses& uses = of(value);
      readers_[uses.first_reader + uses.reader_count++] = index;
      uses.is_pinned |= node.is_checked;
    }
    for (const ValueId value : node.outputs) {
      Uses& uses = of(value);
      uses.producer = index;
      uses.is_pinned |= node.is_checked;
    }
  }
  for (const ValueId value : subgraph.outputs) of(value).is_output = of(value).is_pinned = true;
}

int Dataflow::sole_reader(ValueId value) const {
  const Uses& found = uses(value);
  return found.reader_count == 1 && !found.is_pinned ? readers_[found.first_reader] : kNone;
}

// Where the value is, or else the free entry where it would go.
size_t Dataflow::position_of(ValueId value) const {
  const size_t mask = uses_.size() - 1;
  // An odd factor scatters the runs of neighbours that values come in.
  size_t position = static_cast<size_t>(value) * 0x9E3779B1U & mask;
  while (uses_[position].value != value && uses_[position].value != kNone)
    position = (position + 1) & mask;
  return position;
}

}  // namespace assay::graph
