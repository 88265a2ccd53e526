// One layer of the user's file as a graph of its own.
#pragma once

#include <span>
#include <vector>

#include "graph/dataflow.h"
#include "graph/graph.h"

namespace assay::passes {

struct LayerCut {
  /// It has the layer's outputs. State that the layer reads is an input, and none is written.
  graph::Graph graph;
  /// For each of its inputs, the value of the whole graph: first the tensors, then the state.
  std::vector<graph::ValueId> inputs;
};

/// Cuts layers out of a checked graph, which must outlive it, in time proportional to each.
class LayerCutter {
 public:
  explicit LayerCutter(const graph::Graph& graph);

  /// The main subgraph's layers that have outputs, as positions in Graph::layers, each after those
  /// that it depends on.
  std::span<const int> layers() const { return layers_; }

  /// The values in which a layer finds the state from earlier runs.
  std::span<const graph::ValueId> state_of(int layer) const { return state_[layer]; }

  LayerCut cut(int layer) const;

 private:
  const graph::Graph& graph_;
  graph::Dataflow dataflow_;
  std::vector<int> layers_;
  std::vector<std::vector<graph::ValueId>> state_;
};

}  // namespace assay::passes
