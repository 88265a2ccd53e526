#include "api/model_state.h"

#include <algorithm>

#include "api/ports.h"
#include "api/prepare.h"
#include "base/fail.h"
#include "formats/read.h"

namespace assay::api {
namespace {

constexpr int kMostThreads = 1024;

Model make_model(const std::string& name, GraphSource source, const Options& options) {
  if (options.threads < 1 || options.threads > kMostThreads) {
    fail<InputError>("threads must be 1 to {}, but is {}", kMostThreads, options.threads);
  }
  return in_context(
      name, [&] { return Model(std::make_shared<ModelState>(name, std::move(source), options)); });
}

}  // namespace

ModelState::ModelState(std::string name, GraphSource source, const Options& options)
    : name_(std::move(name)), source_(std::move(source)), options_(options) {
  graph::Graph graph = source_({});
  inputs_ = ports_of(graph, graph.main().inputs, Shapes::kDeclared);
  is_dynamic_ = std::any_of(inputs_.begin(), inputs_.end(), has_unknown_shape);
  if (!is_dynamic_) check(graph, options_);
  const Shapes shapes = is_dynamic_ ? Shapes::kDeclared : Shapes::kChecked;
  outputs_ = ports_of(graph, graph.main().outputs, shapes);
  tensors_ = ports_of(graph, layer_outputs(graph), shapes);
  declared_variables_ = graph.variables;
  for (const graph::Variable& variable : graph.variables) {
    variables_.push_back({variable.name, static_cast<int>(variables_.size()), variable.type.dtype,
                          variable.type.shape});
  }
  if (is_dynamic_) {
    prepare_for_ones(std::move(graph));
  } else {
    plans_.get({}, [&] { return api::plan(std::move(graph), options_); });
  }
}

// The unknown dimension is mostly a batch, and mostly 1, which is how the graph was just read.
void ModelState::prepare_for_ones(graph::Graph graph) {
  PlanKey key;
  for (const graph::ValueId input : graph.main().inputs) {
    key.input_shapes.push_back(graph.values[input].type.shape);
  }
  try {
    check(graph, options_);
    plans_.get(key, [&] { return api::plan(std::move(graph), options_); });
  } catch (const Error&) {
    return;  // Other shapes may be valid. A run with these reports the error.
  }
}

std::shared_ptr<const runtime::Plan> ModelState::plan(const PlanKey& key) const {
  const std::scoped_lock lock(mutex_);
  return plans_.get(key, [&] {
    graph::Graph graph = source_(key.input_shapes);
    check(graph, options_);
    if (key.tensors) graph.main().outputs = values_at(graph, *key.tensors);
    return api::plan(std::move(graph), options_);
  });
}

Model model_of(const std::string& name, graph::Graph graph, const Options& options) {
  return make_model(
      name, [graph = std::move(graph)](std::span<const Shape>) { return graph; }, options);
}

Model model_of(const std::string& name, Bytes file, const Options& options) {
  return make_model(
      name,
      [file = std::move(file), options](std::span<const Shape> input_shapes) {
        return formats::read_model(file, options, input_shapes);
      },
      options);
}

}  // namespace assay::api
