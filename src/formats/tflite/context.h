// What all the subgraphs of a model share while it is lowered.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "assay/options.h"
#include "formats/tflite/model.h"
#include "graph/graph.h"

namespace assay::formats::tflite {

/// What a subgraph is called with: a tensor, or the handle of a variable. Handles are resolved
/// while lowering, so the graph has no value for them.
struct Argument {
  Shape shape;
  int variable = graph::kNone;

  auto operator<=>(const Argument&) const = default;
};

class Context {
 public:
  Context(const Model& model, const Options& options, WeightStore* store);

  const Model& model() const { return model_; }
  const Options& options() const { return options_; }
  graph::Graph& graph() { return graph_; }

  /// Lowers a subgraph of the file for these arguments, once, and returns its index in the graph.
  int lower_subgraph(int64_t index, const std::vector<Argument>& arguments);

  /// The index in Graph::variables of the one with this name, which has no type at first.
  int variable(const std::string& name);
  /// Gives a variable the type and the initial zeros of `tensor`, unless it has a type.
  void settle_variable(int variable, const Tensor& tensor, const Shape& shape);

  /// Throws LimitError if such a tensor would be too large.
  void check_size(DType dtype, const Shape& shape) const;

  graph::Graph finish();

 private:
  const Model& model_;
  const Options& options_;
  graph::Graph graph_;
  std::map<std::pair<int64_t, std::vector<Argument>>, int> lowered_;
  std::vector<int64_t> open_subgraphs_;
  std::map<std::string, int> variables_;
};

/// "3", or "3 of subgraph 1".
std::string layer_number(int subgraph, int index);

}  // namespace assay::formats::tflite
