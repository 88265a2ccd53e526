// What lies behind a Model. Tools use it to run graphs that come from no file.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "api/recent.h"
#include "assay/model.h"
#include "base/fork.h"
#include "graph/graph.h"
#include "runtime/engine.h"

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

  bool operator==(const PlanKey&) const = default;
};

class ModelState {
 public:
  /// `name` starts the message of each error.
  ModelState(std::string name, GraphSource source, const Options& options);

  const std::string& name() const { return name_; }
  const Options& options() const { return options_; }
  const std::vector<TensorInfo>& inputs() const { return inputs_; }
  const std::vector<TensorInfo>& outputs() const { return outputs_; }
  const std::vector<TensorInfo>& tensors() const { return tensors_; }
  const std::vector<TensorInfo>& variables() const { return variables_; }
  const std::vector<graph::Variable>& declared_variables() const { return declared_variables_; }

  /// Whether some input's shape is open.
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
  std::shared_ptr<const runtime::Plan> make_plan(graph::Graph graph, Cache& cache) const;

  std::string name_;
  GraphSource source_;
  Options options_;
  std::vector<TensorInfo> inputs_;
  std::vector<TensorInfo> outputs_;
  std::vector<TensorInfo> tensors_;
  std::vector<TensorInfo> variables_;
  std::vector<graph::Variable> declared_variables_;
  bool is_dynamic_ = false;

  mutable InTurns<Cache> cache_{nullptr};
};

/// A model of a graph whose inputs and outputs have origins and known shapes.
Model model_of(const std::string& name, graph::Graph graph, const Options& options = {});

/// A model of a file that is already in memory.
Model model_of(const std::string& name, const Bytes& file, const Options& options = {});

}  // namespace assay::api
