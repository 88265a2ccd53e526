#include "cases/generate/original.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "cases/generate/cutting.h"
#include "cases/generate/generator.h"
#include "formats/tflite/lower.h"
#include "ops/builder.h"

namespace assay::cases {

namespace lite = formats::tflite;

Original::Original(Specimen whole) : whole_(std::move(whole)) {
  compute_outputs(whole_, false);
  if (whole_.is_tosa()) {
    trace_tosa();
  } else {
    trace_tflite();
  }
  whole_.op = operators_of(whole_);
  whole_.layers = std::ssize(layers_);
  if (!layers_.empty()) whole_.type = name_of(dtype_of(layers_[0]));
}

void Original::trace(Specimen open, const std::vector<int>& inputs,
                     const std::vector<int>& results) {
  compute_outputs(open, false);
  for (size_t i = 0; i < inputs.size(); ++i) values_.emplace(inputs[i], std::move(open.inputs[i]));
  for (size_t i = 0; i < results.size(); ++i)
    values_.emplace(results[i], std::move(open.outputs[i]));
}

void Original::trace_tflite() {
  Specimen open = whole_;
  const lite::Model& model = std::get<lite::Model>(whole_.model);
  const lite::Subgraph& main = model.subgraphs[0];
  std::vector<int> results;
  for (const lite::OperatorEntry& op : main.operators) {
    layers_.push_back({op.name, op.inputs, op.outputs});
    std::ranges::copy_if(op.outputs, std::back_inserter(results),
                         [&](int index) { return !main.tensors[index].is_resource; });
  }
  outputs_ = main.outputs;
  std::get<lite::Model>(open.model).subgraphs[0].outputs = results;
  trace(std::move(open), main.inputs, results);
  const graph::Graph graph = lite::lower(model, {.arithmetic = whole_.arithmetic});
  for (const graph::Layer& layer : graph.layers) {
    for (const graph::ValueId id : layer.outputs) {
      const graph::Value& value = graph.values[id];
      if (layer.subgraph == 0 && value.is_constant())
        known_.emplace(value.origin->index, value.data);
    }
  }
}

void Original::trace_tosa() {
  Specimen open = whole_;
  auto& graph = std::get<graph::Graph>(open.model);
  outputs_ = std::exchange(graph.main().outputs, {});
  for (const graph::Node& node : graph.main().nodes) {
    layers_.push_back({std::string(name_of(node.op)), node.inputs, node.outputs});
    for (const int id : node.outputs) {
      if (graph.values[id].type.block_scaled)
        fail<UnsupportedError>("cases cannot be cut from block-scaled tensors");
      ops::Builder(graph).output("result", id);
    }
  }
  const graph::Subgraph main = graph.main();
  trace(std::move(open), main.inputs, main.outputs);
}

DType Original::dtype_of(const Layer& layer) const {
  for (const std::vector<int>* ends : {&layer.inputs, &layer.outputs}) {
    for (const int tensor : *ends) {
      if (values_.contains(tensor) && !known_.contains(tensor)) return values_.at(tensor).dtype();
    }
  }
  return DType::kInt32;
}

Specimen Original::excerpt(int64_t first, int64_t count, Draws& draws,
                           const std::optional<Bounds>& fresh) const {
  Specimen specimen = std::visit(
      [&](const auto& model) { return cut(Cutting(*this, first, count, draws, fresh), model); },
      whole_.model);
  specimen.recipe = draws.recipe();
  return specimen;
}

std::vector<Kind> kinds_like(const std::shared_ptr<const Original>& original, int64_t layers,
                             const Bounds& bounds, Format format) {
  layers = std::min(layers, std::ssize(original->layers()));
  std::vector<Kind> kinds;
  for (int64_t first = 0; layers > 0 && first + layers <= std::ssize(original->layers()); ++first) {
    std::vector<std::string_view> names;
    for (int64_t i = first; i < first + layers; ++i) names.push_back(original->layers()[i].op);
    const auto make = [=](Draws& draws) {
      Specimen specimen = original->excerpt(first, layers, draws, bounds);
      specimen.format = format;
      expect_fit(specimen.bytes() <= bounds.most_bytes, "it needs more bytes than a case may have");
      expect_fit(!specimen.inputs.empty(), "its result is a constant");
      return specimen;
    };
    kinds.push_back({fmt::to_string(fmt::join(names, "+")),
                     std::string(name_of(original->dtype_of(original->layers()[first]))), make});
  }
  return kinds;
}

}  // namespace assay::cases
