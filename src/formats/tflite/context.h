// What all the subgraphs of a model share while it is lowered.
#pragma once

#include <exception>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "assay/options.h"
#include "base/function_ref.h"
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

/// These end the lowering, which then starts again. They are no errors.
struct Question : std::exception {
  explicit Question(graph::ValueId value) : value(value) {}
  graph::ValueId value;
};
struct NeedsInlining : std::exception {
  explicit NeedsInlining(std::vector<int64_t> subgraphs) : subgraphs(std::move(subgraphs)) {}
  std::vector<int64_t> subgraphs;
};

class Context {
 public:
  /// A call of one of the `inlined` subgraphs becomes part of its caller, once for each time it
  /// runs.
  Context(const Model& model, const Options& options, WeightStore* store,
          std::span<const std::string> answers, const std::set<int64_t>& inlined);

  const Model& model() const { return model_; }
  const Options& options() const { return options_; }
  graph::Graph& graph() { return graph_; }

  /// Lowers a subgraph of the file for these arguments, once, and returns its index in the graph.
  int lower_subgraph(int64_t index, const std::vector<Argument>& arguments);

  bool inlines(int64_t subgraph) const { return inlined_.contains(subgraph); }
  /// Calls `work` on a subgraph, unless that would be a recursion or go beyond a limit.
  void enter(int64_t index, FunctionRef<void(const Subgraph&)> work);

  /// The elements of a value of the subgraph `target`. If it is no constant they are the next
  /// answer.
  Bytes values_of(graph::ValueId value, int target);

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
  std::span<const std::string> answers_;
  std::map<graph::ValueId, Bytes> answered_;
  const std::set<int64_t>& inlined_;
  int64_t calls_ = 0;
};

/// "3", or "3 of subgraph 1".
std::string layer_number(int subgraph, int index);

}  // namespace assay::formats::tflite
