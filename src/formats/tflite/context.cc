#include "formats/tflite/context.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/fail.h"
#include "base/interrupt.h"
#include "formats/tflite/scope.h"
#include "graph/elements.h"
#include "graph/limits.h"

namespace assay::formats::tflite {
namespace {

// Each question lowers the model again.
constexpr size_t kMostQuestions = 500;
constexpr int64_t kMostUnrolled = 20'000;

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

Context::Context(const Model& model, const Options& options, WeightStore* store,
                 std::span<const std::string> answers, const std::set<int64_t>& inlined)
    : model_(model), options_(options), answers_(answers), inlined_(inlined) {
  graph_.signatures = model.signatures;
  graph_.format = "TFLite";
  graph_.version = std::to_string(model.version);
  graph_.tosa_rules = false;
  graph_.is_strict = options.strict;
  graph_.store = store;
  graph_.subgraphs.resize(model.subgraphs.size());
}

void Context::enter(int64_t index, FunctionRef<void(const Subgraph&)> work) {
  if (index < 0 || index >= std::ssize(model_.subgraphs)) {
    fail<GraphError>("it calls subgraph {}, but the model has {}", index, model_.subgraphs.size());
  }
  if (std::count(open_subgraphs_.begin(), open_subgraphs_.end(), index) > 0) {
    fail<GraphError>("subgraph {} calls itself", index);
  }
  graph::check_nesting("subgraphs", std::ssize(open_subgraphs_), options_.limits);
  // A loop takes two for each iteration.
  if (++calls_ >
      2 * std::min(kMostUnrolled, options_.limits.loop_iterations) + std::ssize(model_.subgraphs)) {
    fail<LimitError>("loops whose shapes vary may have {} iterations in all",
                     std::min(kMostUnrolled, options_.limits.loop_iterations));
  }
  poll_interrupt();
  open_subgraphs_.push_back(index);
  work(model_.subgraphs[index]);
  open_subgraphs_.pop_back();
}

int Context::lower_subgraph(int64_t index, const std::vector<Argument>& arguments) {
  const bool is_open = std::ranges::count(open_subgraphs_, index) > 0;
  if (const auto found = lowered_.find({index, arguments}); found != lowered_.end() && !is_open)
    return found->second;
  int target = 0;
  enter(index, [&](const Subgraph& subgraph) {
    // A subgraph keeps its number, but other arguments need a copy of their own.
    const auto earlier = lowered_.lower_bound({index, {}});
    const bool is_copy = earlier != lowered_.end() && earlier->first.first == index;
    target = static_cast<int>(is_copy ? std::ssize(graph_.subgraphs) : index);
    if (is_copy) graph_.subgraphs.emplace_back();
    ops::Builder builder(graph_, target);
    Scope(*this, subgraph, target, builder).lower(arguments);
  });
  return lowered_[{index, arguments}] = target;
}

Bytes Context::values_of(graph::ValueId value, int target) {
  const graph::Value& wanted = graph_.values[value];
  if (wanted.is_constant()) return wanted.data;
  if (const auto found = answered_.find(value); found != answered_.end()) return found->second;
  if (target != 0) throw NeedsInlining(open_subgraphs_);
  if (answered_.size() >= kMostQuestions)
    fail<LimitError>("the shapes of a run may depend on the values of {} tensors", kMostQuestions);
  if (answered_.size() == answers_.size()) throw Question(value);
  const Bytes answer = Bytes::owning(std::string(answers_[answered_.size()])).aligned(8);
  return answered_[value] = answer;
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
    std::vector<std::string>& numbers = warnings[message][layer.op];
    // An unrolled loop has the same fault in each iteration.
    const std::string number = layer_number(layer.subgraph, layer.index);
    if (numbers.empty() || numbers.back() != number) numbers.push_back(number);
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
