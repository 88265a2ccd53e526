#include "formats/tflite/lower.h"

#include <fmt/ranges.h>

#include <map>

#include "base/fail.h"
#include "base/parse.h"
#include "base/text.h"
#include "formats/tflite/builtins.h"
#include "formats/tflite/context.h"
#include "formats/tflite/signatures.h"

namespace assay::formats::tflite {
namespace {

// What Arm's compiler puts in place of the layers that its NPU runs.
constexpr std::string_view kVelaOperator = "ethos-u";

constexpr std::string_view kTakeComplex =
    "RFFT2D REAL IMAG COMPLEX_ABS RESHAPE SQUEEZE EXPAND_DIMS TRANSPOSE SLICE STRIDED_SLICE "
    "CONCATENATION SHAPE";

// What keeps an operator from running, or nothing.
std::string obstacle(const Subgraph& subgraph, const OperatorEntry& op) {
  const std::string name = printable(op.name);
  if (find_builtin(op) == nullptr) return op.is_custom ? "custom operator " + name : name;
  if (op.unknown_option)
    return fmt::format("{} with an option in slot {}, which is newer than Assay", name,
                       *op.unknown_option);
  for (const std::vector<int>* ends : {&op.inputs, &op.outputs}) {
    for (const int index : *ends) {
      if (index < 0 || index >= std::ssize(subgraph.tensors)) continue;
      if (subgraph.tensors[index].is_complex && !lists(kTakeComplex, op.name))
        return name + " on complex64 tensors";
      const std::string& kind = subgraph.tensors[index].unsupported;
      if (!kind.empty()) return fmt::format("{} on {} tensors", name, kind);
    }
  }
  return "";
}

void check_supported(const Model& model) {
  std::map<std::string, std::vector<std::string>> layers;
  bool compiled_by_vela = false;
  const std::vector<bool> is_reachable = reachable_subgraphs(model);
  for (int number = 0; number < std::ssize(model.subgraphs); ++number) {
    if (!is_reachable[number]) continue;
    const Subgraph& subgraph = model.subgraphs[number];
    for (int index = 0; index < std::ssize(subgraph.operators); ++index) {
      const std::string what = obstacle(subgraph, subgraph.operators[index]);
      if (!what.empty()) layers[what].push_back(layer_number(number, index));
      compiled_by_vela = compiled_by_vela || subgraph.operators[index].name == kVelaOperator;
    }
  }
  if (layers.empty()) return;
  std::vector<std::string> entries;
  entries.reserve(layers.size());
  for (const auto& [what, numbers] : layers) {
    entries.push_back(fmt::format("{} (layer{} {})", what, numbers.size() > 1 ? "s" : "",
                                  fmt::join(numbers, ", ")));
  }
  fail<UnsupportedError>("the model has unsupported operators: {}{}", fmt::join(entries, "; "),
                         compiled_by_vela
                             ? ". It was compiled by Vela into commands for an Ethos-U; use the "
                               ".tflite file from before Vela"
                             : "");
}

std::vector<Argument> main_arguments(const Subgraph& main, std::span<const Shape> shapes) {
  if (!shapes.empty() && shapes.size() != main.inputs.size()) {
    fail<InputError>("the model has {} inputs, but {} are given", main.inputs.size(),
                     shapes.size());
  }
  for (const std::vector<int>* ends : {&main.inputs, &main.outputs}) {
    for (const int index : *ends) {
      if (index >= 0 && index < std::ssize(main.tensors) && main.tensors[index].is_complex)
        fail<UnsupportedError>("tensor {} is complex64, which only tensors inside a model may be",
                               quote(main.tensors[index].name));
    }
  }
  std::vector<Argument> arguments;
  for (const int index : main.inputs) {
    expect(index >= 0 && index < std::ssize(main.tensors),
           "an input is tensor number {}, but the model has {}", index, main.tensors.size());
    const Tensor& input = main.tensors[index];
    if (input.is_resource || !input.unsupported.empty()) {
      fail<UnsupportedError>("input {} is a {} tensor", quote(input.name),
                             input.is_resource ? "resource" : input.unsupported);
    }
    const Shape& shape = shapes.empty() ? input.shape : shapes[arguments.size()];
    if (shape != input.shape && !graph::matches(input.signature, shape)) {
      fail<InputError>("input {} must have shape {}, but has {}", quote(input.name),
                       graph::to_string(input.signature.empty() ? input.shape : input.signature),
                       graph::to_string(shape));
    }
    arguments.push_back({shape});
  }
  return arguments;
}

graph::Graph asking(graph::Graph graph, graph::ValueId value) {
  graph::Value& asked = graph.values[value];
  if (!asked.origin)
    asked.origin =
        std::make_shared<TensorInfo>(TensorInfo{"of a subgraph", graph::kNone, asked.type.dtype});
  graph.main().outputs = {value};
  graph.is_question = true;
  return graph;
}

}  // namespace

graph::Graph lower(const Model& model, const Options& options, std::span<const Shape> input_shapes,
                   WeightStore* store, std::span<const std::string> answers) {
  check_supported(model);
  const std::vector<Argument> arguments = main_arguments(model.subgraphs.front(), input_shapes);
  for (std::set<int64_t> inlined;;) {
    Context context(model, options, store, answers, inlined);
    try {
      context.lower_subgraph(0, arguments);
      return context.finish();
    } catch (const Question& question) {
      return asking(context.finish(), question.value);
    } catch (const NeedsInlining& need) {
      const size_t before = inlined.size();
      inlined.insert(need.subgraphs.begin(), need.subgraphs.end());
      if (inlined.size() == before)
        fail<UnsupportedError>("a shape in a CALL_ONCE depends on values");
    }
  }
}

graph::Graph outline(const Model& model) {
  graph::Graph graph{
      .format = "TFLite", .version = std::to_string(model.version), .tosa_rules = false};
  graph.signatures = model.signatures;
  const Subgraph& main = model.subgraphs.front();
  const auto values_of = [&](const std::vector<int>& indices) {
    std::vector<graph::ValueId> values;
    for (const int index : indices) {
      if (index < 0 || index >= std::ssize(main.tensors) || main.tensors[index].is_resource)
        continue;
      const Tensor& tensor = main.tensors[index];
      const TensorInfo info{tensor.name,          index, tensor.dtype,
                            tensor.signature,     true,  tensor.quantization,
                            tensor.signature_name};
      values.push_back(graph.add({.type = {tensor.dtype, tensor.signature},
                                  .data = tensor.data,
                                  .origin = std::make_shared<TensorInfo>(info)}));
    }
    return values;
  };
  graph.main().inputs = values_of(main.inputs);
  graph.main().outputs = values_of(main.outputs);
  const std::vector<bool> is_reachable = reachable_subgraphs(model);
  for (int number = 0; number < std::ssize(model.subgraphs); ++number) {
    const std::vector<OperatorEntry>& operators = model.subgraphs[number].operators;
    for (int index = 0; is_reachable[number] && index < std::ssize(operators); ++index) {
      graph::Layer layer{number, index, "", operators[index].name};
      layer.details = operators[index];
      if (number == 0) layer.inputs = values_of(operators[index].inputs);
      if (number == 0) layer.outputs = values_of(operators[index].outputs);
      if (!layer.outputs.empty()) layer.name = graph.values[layer.outputs[0]].origin->name;
      graph.layers.push_back(std::move(layer));
    }
  }
  return graph;
}

}  // namespace assay::formats::tflite
