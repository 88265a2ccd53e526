// Matchers find nodes that one kernel could compute together, and describe them. They know no
// kernel: a back end takes as much of a description as it can compute exactly.
#pragma once

#include <vector>

#include "graph/dataflow.h"
#include "graph/graph.h"
#include "ops/attributes.h"
#include "ops/operand.h"

namespace assay::fusion {

/// Nodes that follow a group, and the value that they end in.
struct Stage {
  std::vector<int> nodes;
  graph::ValueId output = graph::kNone;
};

/// Nodes that are computed at once, where the last of them stood. So nothing before that may read
/// the outputs, and what is left out of them is never made.
struct Group {
  /// The first is the one that it is named after.
  std::vector<int> nodes;
  /// They may be constants.
  std::vector<graph::ValueId> inputs;
  std::vector<graph::ValueId> outputs;

  void extend(const Stage& stage) {
    nodes.insert(nodes.end(), stage.nodes.begin(), stage.nodes.end());
    outputs = {stage.output};
  }
};

/// A subgraph, some of whose nodes already belong to groups.
class Cover {
 public:
  Cover(const graph::Graph& graph, const graph::Subgraph& subgraph)
      : graph_(graph), subgraph_(subgraph), dataflow_(subgraph), taken_(subgraph.nodes.size()) {}

  const graph::Graph& graph() const { return graph_; }
  const graph::Dataflow& dataflow() const { return dataflow_; }

  int node_count() const { return static_cast<int>(subgraph_.nodes.size()); }
  const graph::Node& node(int index) const { return subgraph_.nodes[index]; }
  const graph::Value& value(graph::ValueId id) const { return graph_.values[id]; }
  const graph::TensorType& type(graph::ValueId id) const { return value(id).type; }

  /// Its values are known if it is a constant.
  ops::Operand operand(graph::ValueId id) const { return {type(id), value(id).data.data()}; }

  bool is_free(int node) const { return node != graph::kNone && !taken_[node]; }
  void take(int node) { taken_[node] = true; }

  /// The free `op` node that reads, or that makes, a value which nothing else sees; or kNone.
  int fusable_reader(graph::ValueId value, Op op) const;
  int fusable_producer(graph::ValueId value, Op op) const;

  /// A group of one node, with all of its inputs or only the first.
  Group alone(int index) const { return {{index}, node(index).inputs, node(index).outputs}; }
  Group on_first_input(int index) const {
    return {{index}, {node(index).inputs[0]}, node(index).outputs};
  }

 private:
  const graph::Graph& graph_;
  const graph::Subgraph& subgraph_;
  graph::Dataflow dataflow_;
  std::vector<bool> taken_;
};

}  // namespace assay::fusion
