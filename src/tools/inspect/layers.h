// Each layer of a model, with its attributes and tensors.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "assay/model.h"
#include "graph/graph.h"

namespace assay::tools {

struct LayerAttribute {
  std::string name;
  /// A type or an enumerator is its name.
  std::variant<bool, int64_t, double, std::string, std::vector<int64_t>> value;
};

struct LayerTensor : TensorInfo {
  bool is_constant = false;
};

struct LayerDescription : LayerInfo {
  int subgraph = 0;
  std::vector<LayerAttribute> attributes;
  std::vector<LayerTensor> inputs;
  std::vector<LayerTensor> outputs;
};

/// Of a graph as its reader gave it, with the shapes that the file declares.
std::vector<LayerDescription> describe_layers(const graph::Graph& graph);

/// Replaces those by the shapes that checking the graph has found since.
void take_checked_shapes(const graph::Graph& graph, std::vector<LayerDescription>& layers);

}  // namespace assay::tools
