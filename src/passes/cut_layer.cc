#include "passes/cut_layer.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "ops/builder.h"
#include "ops/validate.h"

namespace assay::passes {
namespace {

using graph::Graph;
using graph::kNone;
using graph::Node;
using graph::ValueId;

// Copies nodes into another graph, with the values, subgraphs and variables that they refer to.
class Copier {
 public:
  Copier(const Graph& from, Graph& to) : from_(from), to_(to) {}

  ValueId value(ValueId id) {
    const auto [entry, is_new] = values_.try_emplace(id);
    if (is_new) entry->second = to_.add(from_.values[id]);
    return entry->second;
  }

  std::vector<ValueId> values(std::vector<ValueId> ids) {
    for (ValueId& id : ids) id = value(id);
    return ids;
  }

  void replace(ValueId id, ValueId copy) { values_[id] = copy; }

  int layer(int position) {
    const auto [entry, is_new] = layers_.try_emplace(position, to_.layers.size());
    const graph::Layer& source = from_.layers[position];
    if (is_new) {
      to_.layers.push_back({source.subgraph, source.index, source.name, source.op});
      to_.layers.back().location = source.location;
    }
    return entry->second;
  }

  Node node(Node node) {
    node.inputs = values(node.inputs);
    node.outputs = values(node.outputs);
    node.layer = node.layer == kNone ? 0 : layer(node.layer);
    for (int& callee : node.subgraphs) callee = subgraph(callee);
    if (node.attributes.find(attr::kVariable) != nullptr) to_.variables = from_.variables;
    return node;
  }

 private:
  int subgraph(int index) {
    if (const auto found = subgraphs_.find(index); found != subgraphs_.end()) return found->second;
    const graph::Subgraph& source = from_.subgraphs[index];
    graph::Subgraph copy{source.name, {}, values(source.inputs), values(source.outputs)};
    for (const Node& part : source.nodes) copy.nodes.push_back(node(part));
    to_.subgraphs.push_back(std::move(copy));
    return subgraphs_[index] = static_cast<int>(to_.subgraphs.size()) - 1;
  }

  const Graph& from_;
  Graph& to_;
  std::unordered_map<ValueId, ValueId> values_;
  std::unordered_map<int, int> subgraphs_;
  std::unordered_map<int, int> layers_;
};

// What outputs depend on, back to constants and to the values at which it was told to stop.
struct Ancestry {
  std::set<int> nodes;
  std::unordered_set<ValueId> values;
};

Ancestry ancestry_of(const Graph& graph, const graph::Dataflow& dataflow, std::vector<ValueId> open,
                     const std::unordered_set<ValueId>& ends) {
  Ancestry ancestry;
  while (!open.empty()) {
    const ValueId id = open.back();
    open.pop_back();
    if (!ancestry.values.insert(id).second || ends.contains(id)) continue;
    const int producer = dataflow.producer(id);
    if (producer == kNone || !ancestry.nodes.insert(producer).second) continue;
    const std::vector<ValueId>& inputs = graph.main().nodes[producer].inputs;
    open.insert(open.end(), inputs.begin(), inputs.end());
  }
  return ancestry;
}

// Layers compute with a .tflite file's uint8 as the int8 that is 128 lower, and pass that form on
// directly. This is the one from which `tensor` was made, or kNone.
ValueId signed_form_of(const Graph& graph, const graph::Dataflow& dataflow, ValueId tensor) {
  const int producer = dataflow.producer(tensor);
  if (graph.tosa_rules || producer == kNone) return kNone;
  const Node& node = graph.main().nodes[producer];
  return node.op == Op::kRescale && node.attributes.get(attr::kOutputUnsigned) ? node.inputs[0]
                                                                               : kNone;
}

}  // namespace

LayerCutter::LayerCutter(const Graph& graph)
    : graph_(graph), dataflow_(graph.main()), state_(graph.layers.size()) {
  for (const Node& node : graph.main().nodes) {
    if (node.op == Op::kVariableRead && node.layer != kNone) {
      state_[node.layer].push_back(node.outputs[0]);
    }
  }
  // A TOSA file may list its operators in any order. A layer without nodes keeps its place.
  std::vector<int> positions(graph.layers.size());
  int position = kNone;
  for (int layer = 0; layer < std::ssize(graph.layers); ++layer) {
    const std::vector<ValueId>& outputs = graph.layers[layer].outputs;
    if (graph.layers[layer].subgraph != 0 || outputs.empty()) continue;
    if (dataflow_.producer(outputs[0]) != kNone) position = dataflow_.producer(outputs[0]);
    positions[layer] = position;
    layers_.push_back(layer);
  }
  std::ranges::stable_sort(layers_, {}, [&](int layer) { return positions[layer]; });
}

std::vector<ValueId> LayerCutter::outputs_of(std::span<const int> layers) const {
  if (layers.size() == 1) return graph_.layers[layers[0]].outputs;
  const std::unordered_set<int> inside(layers.begin(), layers.end());
  std::unordered_set<ValueId> read_inside,
      read_outside(graph_.main().outputs.begin(), graph_.main().outputs.end());
  for (int layer = 0; layer < std::ssize(graph_.layers); ++layer) {
    const std::vector<ValueId>& inputs = graph_.layers[layer].inputs;
    (inside.contains(layer) ? read_inside : read_outside).insert(inputs.begin(), inputs.end());
  }
  std::vector<ValueId> outputs;
  for (const int layer : layers) {
    std::ranges::copy_if(graph_.layers[layer].outputs, std::back_inserter(outputs),
                         [&](ValueId id) {
                           return graph_.values[id].type.dtype != DType::kShape &&
                                  (read_outside.contains(id) || !read_inside.contains(id));
                         });
  }
  return outputs;
}

LayerCut LayerCutter::cut(std::span<const int> layers) const {
  const std::vector<ValueId> outputs = outputs_of(layers);
  std::vector<ValueId> given;
  std::unordered_set<ValueId> made;
  for (const int layer : layers) {
    const graph::Layer& source = graph_.layers[layer];
    std::ranges::copy_if(source.inputs, std::back_inserter(given), [&](ValueId id) {
      return !graph_.values[id].is_constant() && !made.contains(id);
    });
    made.insert(source.outputs.begin(), source.outputs.end());
  }
  for (const int layer : layers)
    given.insert(given.end(), state_[layer].begin(), state_[layer].end());
  std::unordered_set<ValueId> ends(given.begin(), given.end());
  std::unordered_map<ValueId, ValueId> signed_forms;
  for (const ValueId id : given) {
    const ValueId form = signed_form_of(graph_, dataflow_, id);
    if (form != kNone && ends.insert(form).second) signed_forms[id] = form;
  }
  Ancestry ancestry = ancestry_of(graph_, dataflow_, outputs, ends);

  LayerCut cut{
      {.format = graph_.format, .version = graph_.version, .tosa_rules = graph_.tosa_rules},
      {},
      outputs};
  Copier copier(graph_, cut.graph);
  ops::Builder builder(cut.graph);
  for (const int layer : layers) copier.layer(layer);
  for (const ValueId id : given) {
    const auto form = signed_forms.find(id);
    const bool reads_form = form != signed_forms.end() && ancestry.values.erase(form->second) > 0;
    if (ancestry.values.erase(id) == 0 && !reads_form) continue;
    const ValueId input = copier.value(id);
    cut.inputs.push_back(id);
    cut.graph.main().inputs.push_back(input);
    if (!reads_form) continue;
    copier.replace(form->second,
                   builder.rescale(input, DType::kInt8, {.input_zp = 128, .input_unsigned = true}));
  }
  for (const int node : ancestry.nodes) {
    Node copy = copier.node(graph_.main().nodes[node]);
    cut.graph.main().nodes.push_back(std::move(copy));
  }
  cut.graph.layers[0].inputs = cut.graph.main().inputs;
  cut.graph.layers[layers.size() - 1].outputs = cut.graph.main().outputs = copier.values(outputs);
  return cut;
}

void keep_ancestors(Graph& graph, std::vector<ValueId> values, bool has_later_runs) {
  std::unordered_set<ValueId> needed(values.begin(), values.end());
  const auto is_needed = [&](ValueId id) { return needed.contains(id); };
  std::vector<Node> kept;
  bool needs_effects = has_later_runs;
  for (auto node = graph.main().nodes.rbegin(); node != graph.main().nodes.rend(); ++node) {
    const bool has_effects = ops::has_effects(*node);
    if (std::ranges::none_of(node->outputs, is_needed) && !(has_effects && needs_effects)) continue;
    needs_effects = needs_effects || has_effects;
    needed.insert(node->inputs.begin(), node->inputs.end());
    needed.insert(node->outputs.begin(), node->outputs.end());
    kept.push_back(std::move(*node));
  }
  graph.main().nodes.assign(kept.rbegin(), kept.rend());
  graph.main().outputs = std::move(values);
  for (graph::Layer& layer : graph.layers) {
    if (!std::ranges::all_of(layer.outputs, is_needed)) layer.outputs.clear();
  }
}

}  // namespace assay::passes
