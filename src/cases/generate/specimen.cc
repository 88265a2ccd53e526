#include "cases/generate/specimen.h"

#include <algorithm>

#include "api/model_state.h"
#include "api/prepare.h"
#include "base/fail.h"
#include "base/text.h"
#include "cases/generate/accuracy_rules.h"
#include "cases/inputs.h"
#include "formats/mlir/write.h"
#include "formats/tflite/lower.h"
#include "formats/tflite/write.h"
#include "formats/tosa/write.h"

namespace assay::cases {
namespace {

namespace lite = formats::tflite;

constexpr std::string_view kFormatNames[] = {"tflite", "tosa", "cmsis", "mlir"};

std::vector<Tensor> run_steps(graph::Graph graph, const Options& options,
                              const Specimen& specimen) {
  std::vector<Tensor> outputs;
  Session session = api::model_of("the case", std::move(graph), options).session();
  for (int64_t step = 0; step < specimen.steps; ++step) {
    std::vector<TensorView> inputs;
    inputs.reserve(specimen.inputs.size());
    for (const Tensor& input : specimen.inputs) inputs.push_back(step_of(input, step));
    const std::vector<Tensor> results = session.run(inputs);
    for (size_t i = 0; i < results.size(); ++i) {
      Shape shape = results[i].shape();
      shape.insert(shape.begin(), specimen.steps);
      if (step == 0) outputs.emplace_back(results[i].dtype(), shape);
      std::ranges::copy(results[i].bytes(),
                        outputs[i].bytes().begin() + step * std::ssize(results[i].bytes()));
    }
  }
  return outputs;
}

// Only the reference engine gives the same floats on every CPU. On integers the two agree.
Engine engine_for(const graph::Graph& graph) {
  constexpr int64_t kFewElements = 160;
  int64_t elements = 0;
  for (const graph::Value& value : graph.values) {
    if (is_float(value.type.dtype)) return Engine::kReference;
    if (value.origin) elements += value.type.size();
  }
  return elements <= kFewElements ? Engine::kReference : Engine::kFast;
}

void compute_tflite(Specimen& specimen, lite::Model& model, bool strict) {
  Options options{.arithmetic = specimen.arithmetic, .strict = strict};
  graph::Graph graph = lite::lower(model, options);
  for (const graph::Layer& layer : graph.layers) {
    for (const graph::ValueId id : layer.outputs) {
      const graph::Value& value = graph.values[id];
      if (layer.subgraph == 0)
        model.subgraphs[0].tensors[value.origin->index].shape = value.type.shape;
    }
  }
  if (!graph.layers.empty())
    specimen.first_layer = std::any_cast<lite::OperatorEntry>(std::move(graph.layers[0].details));
  specimen.has_oracle = graph.has_oracle;
  options.engine = engine_for(graph);
  specimen.outputs = run_steps(std::move(graph), options, specimen);
}

void compute_tosa(Specimen& specimen, graph::Graph& graph) {
  api::check(graph, {.level = Level::kNone});
  Options options{.engine = engine_for(graph), .level = Level::kNone, .strict = true};
  specimen.outputs = run_steps(graph, options, specimen);
  specimen.accuracy.assign(specimen.outputs.size(), std::nullopt);
  std::vector<Tensor> references, bounds;
  for (size_t i = 0; i < specimen.outputs.size(); ++i) {
    if (!is_float(specimen.outputs[i].dtype())) continue;
    options.floats = Floats::kPrecise;
    if (references.empty()) references = run_steps(graph, options, specimen);
    Accuracy& accuracy = specimen.accuracy[i].emplace(
        accuracy_rule(graph, specimen.inputs, specimen.outputs[i]), references[i]);
    if (!needs_bounds(accuracy.rule)) continue;
    options.floats = Floats::kBounds;
    if (bounds.empty()) bounds = run_steps(graph, options, specimen);
    accuracy.bounds = bounds[i];
  }
}

}  // namespace

Format format_named(std::string_view name) {
  const std::string lower = lower_case(name);
  const auto* found = std::ranges::find(kFormatNames, lower == "cmsis-nn" ? "cmsis" : lower);
  if (found == std::end(kFormatNames))
    fail<InputError>("the format must be tflite, tosa, mlir or cmsis, but is {}", quote(name));
  return static_cast<Format>(found - kFormatNames);
}

std::string_view name_of(Format format) { return kFormatNames[static_cast<int>(format)]; }

std::string Specimen::file() const {
  if (own_file) return std::string(own_file.text());
  if (!is_tosa()) return lite::write(std::get<lite::Model>(model));
  const auto& graph = std::get<graph::Graph>(model);
  const bool is_draft = graph.version.starts_with("1.1");
  const formats::tosa::Document document =
      formats::tosa::to_document(graph, {.minor = is_draft ? 1 : 0, .draft = is_draft});
  if (format == Format::kTosa) return write_binary(document);
  std::string text;
  formats::mlir::write_text(document, [&](std::string_view piece) { text += piece; });
  return text;
}

std::string_view Specimen::file_name() const {
  return format == Format::kMlir ? "model.mlir" : is_tosa() ? "model.tosa" : "model.tflite";
}

int64_t Specimen::bytes() const {
  size_t total = 0;
  for (const std::vector<Tensor>* arrays : {&inputs, &outputs}) {
    for (const Tensor& array : *arrays) total += array.bytes().size() / steps;
  }
  if (const auto* graph = std::get_if<graph::Graph>(&model)) {
    for (const graph::Node& node : graph->main().nodes) {
      for (const graph::ValueId id : node.inputs) total += graph->values[id].data.size();
    }
  } else {
    for (const lite::Tensor& tensor : std::get<lite::Model>(model).subgraphs[0].tensors)
      total += tensor.data.size();
  }
  return static_cast<int64_t>(total);
}

std::vector<TensorView> Specimen::shown(const std::vector<Tensor>& arrays) const {
  std::vector<TensorView> views;
  views.reserve(arrays.size());
  for (const Tensor& array : arrays) views.push_back(shows_steps ? array : step_of(array, 0));
  return views;
}

void compute_outputs(Specimen& specimen, bool strict) {
  if (specimen.is_tosa()) return compute_tosa(specimen, std::get<graph::Graph>(specimen.model));
  compute_tflite(specimen, std::get<lite::Model>(specimen.model), strict);
}

Tensor stack(std::span<const TensorView> steps) {
  Shape shape(steps[0].shape.begin(), steps[0].shape.end());
  const size_t bytes = graph::byte_count(steps[0].dtype, shape);
  shape.insert(shape.begin(), std::ssize(steps));
  Tensor all(steps[0].dtype, shape);
  std::byte* next = all.bytes().data();
  for (const TensorView& step : steps)
    next = std::copy_n(static_cast<const std::byte*>(step.data), bytes, next);
  return all;
}

}  // namespace assay::cases
