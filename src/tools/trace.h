// A run of a model that keeps what every layer saw and gave, for `diff`, `export` and `audit`.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "assay/model.h"
#include "base/function_ref.h"
#include "cases/inputs.h"
#include "graph/graph.h"
#include "passes/cut_layer.h"
#include "tools/model_file.h"

namespace assay::tools {

struct TraceRequest {
  std::string model;
  Options options;
  cases::InputRequest inputs;
  /// If positive, each input has a first axis of steps, and the run of this step counts. State
  /// carries over from those before.
  int64_t steps = 0;
};

/// The inputs of each run.
using Runs = std::vector<std::vector<Tensor>>;

/// The shapes of the inputs for these ports, as formats::read_model takes them.
std::vector<Shape> shapes_for(std::span<const TensorInfo> ports, const std::vector<Tensor>& inputs);

/// A model with the inputs for each of its runs.
struct Subject {
  ModelFile file;
  Model model;
  Runs runs;

  std::vector<Shape> input_shapes() const { return shapes_for(model.inputs(), runs.back()); }
};

Subject open_subject(const TraceRequest& request);

/// For the shapes of its last run. It is not checked yet.
graph::Graph read_graph(const Subject& subject, const Options& options);

/// What a value of a graph holds: one array, and a second for the scales if it is block-scaled.
using Arrays = std::vector<Tensor>;

/// Makes a value fit to be an input or output: with a name, and with its actual shape.
void settle_origin(graph::Value& value);

/// The subject's last run, with any options.
class Trace {
 public:
  Trace(const Subject& subject, const Options& options);
  /// `graph` is for the shapes of the last run. `name` starts the message of each error.
  Trace(const std::string& name, graph::Graph graph, const Runs& runs, const Options& options);
  Trace(const Trace&) = delete;

  /// Replaces that run by one from the first state, on inputs of the same shapes.
  void run_anew(const std::vector<Tensor>& inputs);

  /// Checked. Its variables start as that run found them.
  const graph::Graph& graph() const { return graph_; }
  const Options& options() const { return options_; }
  bool is_tflite() const { return graph_.format == "TFLite"; }
  const passes::LayerCutter& cutter() const { return cutter_; }

  /// Of the graph's inputs and outputs, the layers' outputs, and the state that the layers read.
  const Arrays& arrays(graph::ValueId id) const { return arrays_.at(id); }
  bool has(graph::ValueId id) const { return arrays_.contains(id); }
  /// What each of those arrays is to the user.
  std::vector<TensorInfo> ports(graph::ValueId id) const;

 private:
  std::vector<graph::ValueId> watch_values();
  void remember_state();
  void record(const std::vector<Tensor>& inputs);
  Model open_model(const std::string& name) const;

  Options options_;
  graph::Graph graph_;
  passes::LayerCutter cutter_;
  std::vector<graph::ValueId> watched_;
  Model model_;
  Session session_;
  std::unordered_map<graph::ValueId, Arrays> arrays_;
};

/// The outputs of a part of a traced graph, where `input` gives each value that it takes.
std::vector<Arrays> run_part(const passes::LayerCut& part, const Options& options,
                             FunctionRef<const Arrays&(graph::ValueId)> input);

}  // namespace assay::tools
