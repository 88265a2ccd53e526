#include "formats/tflite/context.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/fail.h"
#include "formats/tflite/scope.h"
#include "graph/elements.h"
#include "graph/limits.h"

namespace assay::formats::tflite {
namespace {

std::string some_layers(std::span<const std::string> numbers) {
  constexpr size_t kListed = 5;
  if (numbers.size() == 1) return "layer " + numbers[0];
  if (numbers.size() <= kListed) return fmt::format("layers {}", fmt::join(numbers, ", "));
  return fmt::format("layers {} and {} more", fmt::join(numbers.first(kListed), ", "),
                     numbers.size() - kListed);
}

}  // namespace

std::string layer_number(int subgraph, int index) {
  return subgraph == 0 ? std::to_string(index) : fmt::format("{} of subgraph {}", index, subgraph);
}

Context::Context(const Model& model, const Options& options, WeightStore* store)
    : model_(model), options_(options) {
  graph_.format = "TFLite";
  graph_.version = std::to_string(model.version);
  graph_.tosa_rules = false;
  graph_.is_strict = options.strict;
  graph_.store = store;
  graph_.subgraphs.resize(model.subgraphs.size());
}

int Context::lower_subgraph(int64_t index, const std::vector<Argument>& arguments) {
  if (index < 0 || index >= std::ssize(model_.subgraphs)) {
    fail<GraphError>("it calls subgraph {}, but the model has {}", index, model_.subgraphs.size());
  }
  if (std::count(open_subgraphs_.begin(), open_subgraphs_.end(), index) > 0) {
    fail<GraphError>("subgraph {} calls itself", index);
  }
  graph::check_nesting("subgraphs", std::ssize(open_subgraphs_), options_.limits);
  if (const auto found = lowered_.find({index, arguments}); found != lowered_.end())
    return found->second;

  // A subgraph keeps its number, but other arguments need a copy of their own.
  const auto earlier = lowered_.lower_bound({index, {}});
  const bool is_copy = earlier != lowered_.end() && earlier->first.first == index;
  const auto target = static_cast<int>(is_copy ? std::ssize(graph_.subgraphs) : index);
  if (is_copy) graph_.subgraphs.emplace_back();
  open_subgraphs_.push_back(index);
  Scope(*this, model_.subgraphs[index], target).lower(arguments);
  open_subgraphs_.pop_back();
  return lowered_[{index, arguments}] = target;
}

int Context::variable(const std::string& name) {
  const auto [entry, is_new] = variables_.emplace(name, static_cast<int>(graph_.variables.size()));
  if (is_new) graph_.variables.push_back({name});
  return entry->second;
}

void Context::settle_variable(int variable, const Tensor& tensor, const Shape& shape) {
  graph::Variable& settled = graph_.variables[variable];
  if (settled.initial) return;
  const Encoding encoding(tensor);
  check_size(encoding.dtype(), shape);
  settled.type = {encoding.dtype(), shape};
  const int64_t zero = tensor.dtype == DType::kInt8 ? encoding.zero_point() : 0;
  settled.initial =
      Bytes::owning(std::vector<int8_t>(settled.type.bytes(), static_cast<int8_t>(zero)));
}

void Context::check_size(DType dtype, const Shape& shape) const {
  if (std::any_of(shape.begin(), shape.end(), [](int64_t n) { return n < 0; })) {
    fail<GraphError>("a shape must not be negative, but is {}", shape);
  }
  graph::check_size("a tensor that it needs", {dtype, shape}, options_.limits);
}

graph::Graph Context::finish() {
  // The layers that each message is about, by operator.
  std::map<std::string, std::map<std::string, std::vector<std::string>>> warnings;
  for (const auto& [position, message] : graph_.faults) {
    const graph::Layer& layer = graph_.layers[position];
    warnings[message][layer.op].push_back(layer_number(layer.subgraph, layer.index));
  }
  for (const auto& [message, operators] : warnings) {
    std::vector<std::string> places;
    places.reserve(operators.size());
    for (const auto& [op, numbers] : operators)
      places.push_back(fmt::format("{} ({})", op, some_layers(numbers)));
    graph_.warnings.push_back(fmt::format("{}: {}", fmt::join(places, ", "), message));
  }
  return std::move(graph_);
}

}  // namespace assay::formats::tflite
