// Layers of the user's file as a graph of their own.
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
  /// The same for its outputs.
  std::vector<graph::ValueId> outputs;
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

  LayerCut cut(int layer) const { return cut(std::span(&layer, 1)); }
  /// Of several, in the order of `layers()`. A result that only they read is no output.
  LayerCut cut(std::span<const int> layers) const;

 private:
  std::vector<graph::ValueId> outputs_of(std::span<const int> layers) const;

  const graph::Graph& graph_;
  graph::Dataflow dataflow_;
  std::vector<int> layers_;
  std::vector<std::vector<graph::ValueId>> state_;
};

/// Leaves a checked graph with these outputs, and only what they need: in this run, or also in
/// later ones. The layers that go stay listed, without outputs.
void keep_ancestors(graph::Graph& graph, std::vector<graph::ValueId> values, bool has_later_runs);

}  // namespace assay::passes
