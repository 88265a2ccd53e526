#include "api/model_state.h"

#include <algorithm>
#include <utility>

#include "api/ports.h"
#include "api/prepare.h"
#include "base/fail.h"
#include "formats/read.h"

namespace assay::api {
namespace {

constexpr int kMostThreads = 1024;

std::shared_ptr<const ModelState> make_state(
    const std::string& name, GraphSource source, const Options& options,
    std::shared_ptr<const formats::ParsedModel> file = nullptr) {
  if (options.threads < 1 || options.threads > kMostThreads) {
    fail<InputError>("threads must be 1 to {}, but is {}", kMostThreads, options.threads);
  }
  return in_context(name, [&] {
    return std::make_shared<ModelState>(name, std::move(source), options, std::move(file));
  });
}

}  // namespace

bool has_open_inputs(const graph::Graph& outline) {
  return std::ranges::any_of(ports_of(outline, outline.main().inputs, Shapes::kDeclared),
                             has_unknown_shape);
}

ModelState::ModelState(std::string name, GraphSource source, const Options& options,
                       std::shared_ptr<const formats::ParsedModel> file)
    : name_(std::move(name)),
      source_(std::move(source)),
      file_(std::move(file)),
      signature_(options.signature),
      options_(options) {
  options_.signature = signature_;
  with_cache([&](Cache& cache) { prepare(cache); });
}

void ModelState::describe(const graph::Graph& graph, Shapes shapes) {
  inputs_ = ports_of(graph, graph.main().inputs, Shapes::kDeclared);
  outputs_ = ports_of(graph, graph.main().outputs, shapes);
  tensors_ = ports_of(graph, layer_outputs(graph), shapes);
  declared_variables_ = graph.variables;
  for (const graph::Variable& variable : graph.variables) {
    variables_.push_back({variable.name, static_cast<int>(variables_.size()), variable.type.dtype,
                          variable.type.shape});
  }
}

void ModelState::prepare(Cache& cache) {
  graph::Graph graph;
  const auto outline = [&] { return file_ ? file_->outline() : std::nullopt; };
  is_dynamic_ = true;
  try {
    graph = source_({}, &cache.store);
  } catch (const GraphError&) {
    const std::optional<graph::Graph> declared = outline();
    if (!declared || !has_open_inputs(*declared)) throw;
    return describe(*declared, Shapes::kDeclared);
  }
  if (const std::optional<graph::Graph> declared = graph.is_question ? outline() : std::nullopt)
    return describe(*declared, Shapes::kDeclared);
  is_dynamic_ = has_open_inputs(graph);
  if (!is_dynamic_) check(graph, options_);
  describe(graph, is_dynamic_ ? Shapes::kDeclared : Shapes::kChecked);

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
      graph::Graph graph =
          key.answers.empty() ? source_(key.input_shapes, &cache.store)
                              : file_->lower(options_, key.input_shapes, &cache.store, key.answers);
      const bool is_question = std::exchange(graph.is_question, false);
      check(graph, options_);
      graph.is_question = is_question;
      if (key.tensors && !is_question) graph.main().outputs = values_at(graph, *key.tensors);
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
  return Model(make_state(name, std::move(copy), options));
}

std::shared_ptr<const ModelState> state_of(const std::string& name, const Bytes& file,
                                           const Options& options) {
  const auto parsed =
      in_context(name, [&] { return std::make_shared<const formats::ParsedModel>(file, options); });
  const auto lower = [parsed, options](std::span<const Shape> input_shapes, WeightStore* store) {
    return parsed->lower(options, input_shapes, store);
  };
  return make_state(name, lower, options, parsed);
}

Model model_of(const std::string& name, const Bytes& file, const Options& options) {
  return Model(state_of(name, file, options));
}

}  // namespace assay::api
