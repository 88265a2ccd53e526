#include "formats/cmsis/read.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "base/fail.h"
#include "base/text.h"
#include "formats/cmsis/operators.h"
#include "formats/tflite/lower.h"

namespace assay::formats::cmsis {
namespace {

// "max_pool", "MaxPool" and "maxpooling" are the same.
std::string normalized(std::string_view name) {
  std::string text = lower_case(name);
  std::erase_if(text, [](char letter) { return letter == '_' || letter == '-'; });
  for (const std::string_view ending : {"2d", "ing"}) {
    if (text.ends_with(ending)) text.erase(text.size() - ending.size());
  }
  return text;
}

const VectorKind& operator_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const VectorKind& op : operators()) {
    if (normalized(name) == normalized(op.name) || normalized(name) == normalized(op.tflite_name))
      return op;
    names.push_back(op.name);
  }
  fail<InputError>("there is no operator {}; there are {}", quote(name), fmt::join(names, ", "));
}

// What says most about the operator comes first.
std::vector<std::string> names_of(const TestData& data) {
  std::vector<std::string> names;
  if (data.has_macro("LAYER_TYPE")) names.push_back(data.word("LAYER_TYPE"));
  names.push_back(data.prefix());
  names.push_back(
      lower_case(std::filesystem::canonical(data.path()).parent_path().filename().string()));
  return names;
}

const VectorKind& recognize(const TestData& data) {
  const std::span<const VectorKind> all = operators();
  const auto first = std::find_if(all.begin(), all.end(),
                                  [&](const VectorKind& op) { return data.has_macro(op.macros); });
  if (first == all.end()) {
    fail<FileError>("{}: its macros are those of no operator that Assay knows", data.path());
  }
  if (first->keywords.empty()) return *first;
  for (const std::string& name : names_of(data)) {
    const auto is_named = [&](const VectorKind& op) {
      return std::ranges::any_of(split(op.keywords, " "), [&](std::string_view keyword) {
        return name.find(keyword) != std::string::npos;
      });
    };
    if (is_named(first[0]) != is_named(first[1])) return is_named(first[0]) ? first[0] : first[1];
  }
  fail<FileError>("{}: neither its macros nor its name say whether it is {} or {}; use --operator",
                  data.path(), first[0].name, first[1].name);
}

}  // namespace

Vectors read_vectors(const std::string& path, std::string_view operator_name,
                     const Options& options) {
  const TestData data(path, options.limits);
  const VectorKind& kind = operator_name.empty() ? recognize(data) : operator_named(operator_name);
  LayerBuilder layer(data, std::string(kind.tflite_name));
  kind.describe(layer);
  Tensor expected = data.array(kExpected, layer.subgraph.tensors[layer.op.outputs[0]].shape);

  layer.subgraph.operators = {std::move(layer.op)};
  // CMSIS-NN can be built with single rounding, but never follows LiteRT.
  Options lowering = options;
  if (lowering.arithmetic == Arithmetic::kLitert) lowering.arithmetic = Arithmetic::kTflm;
  if (data.has_macro("SINGLE_ROUNDING") && data.integer("SINGLE_ROUNDING", 0, 1) == 1) {
    lowering.arithmetic = Arithmetic::kSingleRounding;
  }
  const tflite::Model model{.subgraphs = {std::move(layer.subgraph)}};
  graph::Graph graph = in_context(path, [&] { return tflite::lower(model, lowering); });
  if (layer.initial_state) graph.variables.at(0).initial = layer.initial_state;
  return {std::move(graph), std::move(layer.runs), std::move(expected)};
}

void check_operator_name(std::string_view name) { operator_named(name); }

}  // namespace assay::formats::cmsis
