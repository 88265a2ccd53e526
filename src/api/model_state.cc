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
  with_cache([&](Cache& cache) { prepare(cache); });
}

void ModelState::prepare(Cache& cache) {
  graph::Graph graph = source_({}, &cache.store);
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

  // An unknown dimension is mostly a batch, and mostly 1, which is how the graph was just read.
  PlanKey key;
  for (const graph::ValueId input : graph.main().inputs) {
    if (is_dynamic_) key.input_shapes.push_back(graph.values[input].type.shape);
  }
  try {
    if (is_dynamic_) check(graph, options_);
    cache.plans.get(key, [&] { return make_plan(std::move(graph), cache); });
  } catch (const Error&) {
    if (!is_dynamic_) throw;  // Else other shapes may be valid. A run with these reports the error.
  }
}

std::shared_ptr<const runtime::Plan> ModelState::make_plan(graph::Graph graph, Cache& cache) const {
  std::shared_ptr<const runtime::Plan> plan = api::plan(std::move(graph), options_);
  if (!cache.first) cache.first = plan;
  cache.store.forget_unused();
  return plan;
}

std::shared_ptr<const runtime::Plan> ModelState::plan(const PlanKey& key) const {
  return with_cache([&](Cache& cache) {
    return cache.plans.get(key, [&] {
      graph::Graph graph = source_(key.input_shapes, &cache.store);
      check(graph, options_);
      if (key.tensors) graph.main().outputs = values_at(graph, *key.tensors);
      return make_plan(std::move(graph), cache);
    });
  });
}

Model model_of(const std::string& name, graph::Graph graph, const Options& options) {
  auto copy = [graph = std::move(graph)](std::span<const Shape>, WeightStore* store) {
    graph::Graph result = graph;
    result.store = store;
    return result;
  };
  return make_model(name, std::move(copy), options);
}

Model model_of(const std::string& name, const Bytes& file, const Options& options) {
  const auto parsed =
      in_context(name, [&] { return std::make_shared<const formats::ParsedModel>(file); });
  const auto lower = [parsed, options](std::span<const Shape> input_shapes, WeightStore* store) {
    return parsed->lower(options, input_shapes, store);
  };
  return make_model(name, lower, options);
}

}  // namespace assay::api
