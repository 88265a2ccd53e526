// What lies behind a Model. Tools use it to run graphs that come from no file.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "api/ports.h"
#include "api/recent.h"
#include "assay/model.h"
#include "base/fork.h"
#include "graph/graph.h"
#include "runtime/engine.h"

namespace assay::formats {
class ParsedModel;
}

namespace assay::api {

/// Gives the unchecked graph for these input shapes, as formats::ParsedModel::lower does.
using GraphSource =
    std::function<graph::Graph(std::span<const Shape> input_shapes, WeightStore* store)>;

/// What a plan depends on.
struct PlanKey {
  /// Empty if the model declares them all.
  std::vector<Shape> input_shapes;
  /// The indices of the tensors to give instead of the outputs.
  std::optional<std::vector<int>> tensors;
  /// As for formats::ParsedModel::lower.
  std::vector<std::string> answers;

  bool operator==(const PlanKey&) const = default;
};

class ModelState {
 public:
  /// `name` starts the message of each error. Only a source with a `file` may ask questions.
  ModelState(std::string name, GraphSource source, const Options& options,
             std::shared_ptr<const formats::ParsedModel> file = nullptr);

  const std::string& name() const { return name_; }
  const Options& options() const { return options_; }
  const std::vector<TensorInfo>& inputs() const { return inputs_; }
  const std::vector<TensorInfo>& outputs() const { return outputs_; }
  const std::vector<TensorInfo>& tensors() const { return tensors_; }
  const std::vector<TensorInfo>& variables() const { return variables_; }
  const std::vector<graph::Variable>& declared_variables() const { return declared_variables_; }

  /// Whether the shapes are settled only by a run's inputs.
  bool is_dynamic() const { return is_dynamic_; }

  std::shared_ptr<const runtime::Plan> plan(const PlanKey& key) const;

 private:
  struct Cache {
    WeightStore store;
    /// Holding it keeps its packed weights in the store, whichever plans come and go.
    std::shared_ptr<const runtime::Plan> first;
    Recent<PlanKey, std::shared_ptr<const runtime::Plan>, 8> plans;
  };

  template <class Work>
  auto with_cache(const Work& work) const {
    return cache_.use(work, [] { return std::make_unique<Cache>(); });
  }

  void prepare(Cache& cache);
  void describe(const graph::Graph& graph, Shapes shapes);
  std::shared_ptr<const runtime::Plan> make_plan(graph::Graph graph, Cache& cache) const;

  std::string name_;
  GraphSource source_;
  std::shared_ptr<const formats::ParsedModel> file_;
  std::string signature_;
  Options options_;
  std::vector<TensorInfo> inputs_;
  std::vector<TensorInfo> outputs_;
  std::vector<TensorInfo> tensors_;
  std::vector<TensorInfo> variables_;
  std::vector<graph::Variable> declared_variables_;
  bool is_dynamic_ = false;

  mutable InTurns<Cache> cache_{nullptr};
};

/// Whether a GraphError of a model that has such an outline may come only from taking sizes as 1.
bool has_open_inputs(const graph::Graph& outline);

/// A model of a graph whose inputs and outputs have origins and known shapes.
Model model_of(const std::string& name, graph::Graph graph, const Options& options = {});

std::shared_ptr<const ModelState> state_of(const std::string& name, const Bytes& file,
                                           const Options& options);

/// What the file's reader needs to be told for a first run on these inputs.
std::vector<std::string> answers_for(const std::string& name, const Bytes& file,
                                     const Options& options, std::span<const TensorView> inputs);

/// A model of a file that is already in memory.
Model model_of(const std::string& name, const Bytes& file, const Options& options = {});

}  // namespace assay::api
