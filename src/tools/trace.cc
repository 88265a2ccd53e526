#include "tools/trace.h"

#include <algorithm>

#include "api/model_state.h"
#include "api/ports.h"
#include "api/prepare.h"
#include "base/fail.h"
#include "formats/read.h"

namespace assay::tools {
namespace {

using graph::Graph;
using graph::ValueId;

Graph checked(const std::string& name, Graph graph, const Options& options) {
  in_context(name, [&] { api::check(graph, options); });
  return graph;
}

// `tensors` has one for each port of `values`.
std::vector<Arrays> group_by_value(const Graph& graph, const std::vector<ValueId>& values,
                                   std::vector<Tensor> tensors) {
  std::vector<Arrays> groups;
  auto next = std::make_move_iterator(tensors.begin());
  for (const ValueId id : values) {
    const int count = graph.values[id].type.block_scaled ? 2 : 1;
    groups.emplace_back(next, next + count);
    next += count;
  }
  return groups;
}

}  // namespace

void settle_origin(graph::Value& value) {
  TensorInfo info =
      value.origin ? *value.origin : TensorInfo{"state", graph::kNone, value.type.dtype};
  info.shape = value.type.shape;
  info.ranked = true;
  value.origin = std::make_shared<TensorInfo>(std::move(info));
}

std::vector<Shape> shapes_for(std::span<const TensorInfo> ports,
                              const std::vector<Tensor>& inputs) {
  std::vector<Shape> shapes;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!api::is_scale(ports, i)) shapes.push_back(inputs[i].shape());
  }
  return shapes;
}

Graph read_graph(const Subject& subject, const Options& options) {
  const auto& [path, bytes] = std::tie(subject.file.path, subject.file.bytes);
  const auto lower = [&](std::span<const std::string> answers) {
    return in_context(path, [&] {
      return formats::ParsedModel(bytes, options)
          .lower(options, subject.input_shapes(), nullptr, answers);
    });
  };
  Graph graph = lower({});
  // Each of several runs might need a graph of its own.
  if (!graph.is_question || subject.runs.size() > 1) return graph;
  return lower(api::answers_for(path, bytes, options, cases::views_of(subject.runs.back())));
}

Subject open_subject(const TraceRequest& request) {
  ModelFile file = open_model_file(request.model, request.options.limits);
  Model model = api::model_of(file.path, file.bytes, request.options);
  std::vector<std::vector<Tensor>> runs =
      request.steps > 0 ? cases::gather_steps(model, request.inputs, request.steps)
                        : std::vector(1, cases::gather_inputs(model, request.inputs, file.inputs));
  return {std::move(file), std::move(model), std::move(runs)};
}

Trace::Trace(const Subject& subject, const Options& options)
    : Trace(subject.file.path, read_graph(subject, options), subject.runs, options) {}

Trace::Trace(const std::string& name, Graph graph, const Runs& runs, const Options& options)
    : options_(options),
      graph_(checked(name, std::move(graph), options)),
      cutter_(graph_),
      watched_(watch_values()),
      model_(open_model(name)),
      session_(model_.session()) {
  for (size_t i = 0; i + 1 < runs.size(); ++i) session_.run(cases::views_of(runs[i]));
  if (runs.size() > 1) remember_state();
  record(runs.back());
}

Model Trace::open_model(const std::string& name) const {
  Graph open = graph_;
  open.main().outputs = watched_;
  return api::model_of(name, std::move(open), options_);
}

void Trace::run_anew(const std::vector<Tensor>& inputs) {
  session_.reset();
  record(inputs);
}

void Trace::record(const std::vector<Tensor>& inputs) {
  const auto keep = [&](const std::vector<ValueId>& values, std::vector<Tensor> tensors) {
    std::vector<Arrays> groups = group_by_value(graph_, values, std::move(tensors));
    for (size_t i = 0; i < values.size(); ++i) arrays_[values[i]] = std::move(groups[i]);
  };
  keep(watched_, session_.run(cases::views_of(inputs)));
  keep(graph_.main().inputs, inputs);
}

std::vector<ValueId> Trace::watch_values() {
  std::vector<ValueId> watched = graph_.main().outputs;
  for (const int layer : cutter_.layers()) {
    const std::vector<ValueId>& outputs = graph_.layers[layer].outputs;
    watched.insert(watched.end(), outputs.begin(), outputs.end());
    watched.insert(watched.end(), cutter_.state_of(layer).begin(), cutter_.state_of(layer).end());
  }
  std::ranges::sort(watched);
  watched.erase(std::unique(watched.begin(), watched.end()), watched.end());
  for (const ValueId id : watched) settle_origin(graph_.values[id]);
  for (const ValueId id : graph_.main().inputs) settle_origin(graph_.values[id]);
  return watched;
}

void Trace::remember_state() {
  for (const TensorInfo& variable : model_.variables()) {
    try {
      graph_.variables[variable.index].initial =
          Bytes::copy_of(session_.variable(variable.name).bytes());
    } catch (const InputError&) {
      continue;  // Nothing has written it yet.
    }
  }
}

std::vector<TensorInfo> Trace::ports(ValueId id) const {
  return api::ports_of(graph_, std::span(&id, 1), api::Shapes::kChecked);
}

std::vector<Arrays> run_part(const passes::LayerCut& part, const Options& options,
                             FunctionRef<const Arrays&(ValueId)> input) {
  std::vector<TensorView> inputs;
  for (const ValueId id : part.inputs)
    inputs.insert(inputs.end(), input(id).begin(), input(id).end());
  Session session = api::model_of("the graph", part.graph, options).session();
  return group_by_value(part.graph, part.graph.main().outputs, session.run(inputs));
}

}  // namespace assay::tools
