#include "graph/dataflow.h"

namespace assay::graph {

Dataflow::Dataflow(const Subgraph& subgraph) {
  for (int node = 0; node < std::ssize(subgraph.nodes); ++node) {
    for (const ValueId value : subgraph.nodes[node].inputs) uses_[value].readers.push_back(node);
    for (const ValueId value : subgraph.nodes[node].outputs) uses_[value].producer = node;
  }
  for (const ValueId value : subgraph.outputs) uses_[value].is_output = true;
}

int Dataflow::sole_reader(ValueId value) const {
  const Uses& found = uses(value);
  return found.readers.size() == 1 && !found.is_output ? found.readers.front() : kNone;
}

const Dataflow::Uses& Dataflow::uses(ValueId value) const {
  static const Uses unused;
  const auto found = uses_.find(value);
  return found == uses_.end() ? unused : found->second;
}

}  // namespace assay::graph
