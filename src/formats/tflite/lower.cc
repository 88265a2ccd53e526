#include "formats/tflite/lower.h"

#include <fmt/ranges.h>

#include <map>

#include "base/fail.h"
#include "base/text.h"
#include "formats/tflite/builtins.h"
#include "formats/tflite/context.h"

namespace assay::formats::tflite {
namespace {

// What Arm's compiler puts in place of the layers that its NPU runs.
constexpr std::string_view kVelaOperator = "ethos-u";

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
      const std::string& kind = subgraph.tensors[index].unsupported;
      if (!kind.empty()) return fmt::format("{} on {} tensors", name, kind);
    }
  }
  return "";
}

void check_supported(const Model& model) {
  std::map<std::string, std::vector<std::string>> layers;
  bool compiled_by_vela = false;
  for (int number = 0; number < std::ssize(model.subgraphs); ++number) {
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

}  // namespace

graph::Graph lower(const Model& model, const Options& options, std::span<const Shape> input_shapes,
                   WeightStore* store) {
  check_supported(model);
  Context context(model, options, store);
  context.lower_subgraph(0, main_arguments(model.subgraphs.front(), input_shapes));
  return context.finish();
}

}  // namespace assay::formats::tflite
