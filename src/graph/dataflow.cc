#include "graph/dataflow.h"

#include <algorithm>
#include <utility>

namespace assay::graph {

Dataflow::Dataflow(const Subgraph& subgraph) : values_(subgraph.outputs) {
  for (const Node& node : subgraph.nodes) {
    values_.insert(values_.end(), node.inputs.begin(), node.inputs.end());
    values_.insert(values_.end(), node.outputs.begin(), node.outputs.end());
  }
  std::ranges::sort(values_);
  values_.erase(std::unique(values_.begin(), values_.end()), values_.end());
  uses_.resize(values_.size());
  const auto of = [&](ValueId value) -> Uses& { return uses_[position_of(value)]; };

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

size_t Dataflow::position_of(ValueId value) const {
  return std::ranges::lower_bound(values_, value) - values_.begin();
}

const Dataflow::Uses& Dataflow::uses(ValueId value) const {
  static const Uses unused;
  const size_t position = position_of(value);
  return position < values_.size() && values_[position] == value ? uses_[position] : unused;
}

}  // namespace assay::graph
