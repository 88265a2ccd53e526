#include "ops/fold.h"

#include <algorithm>
#include <unordered_map>

#include "base/fail.h"
#include "base/interrupt.h"
#include "ops/operator.h"
#include "ops/validate.h"

namespace assay::ops {
namespace {

using graph::Graph;
using graph::kNone;
using graph::Node;
using graph::ValueId;

// The nodes that widen an int8 constant for arithmetic with a tensor that is not one. Kernels take
// the int8, which is also a quarter of the size.
std::vector<bool> find_widenings(const Graph& graph, std::span<const Node> nodes) {
  // For each value that follows from constants alone, the widening that it comes from, or kNone.
  std::unordered_map<ValueId, int> widenings;
  const auto widening_of = [&](ValueId id) {
    const auto entry = widenings.find(id);
    return entry == widenings.end() ? kNone : entry->second;
  };
  const auto is_fixed = [&](ValueId id) {
    return graph.values[id].is_constant() || widenings.contains(id);
  };
  std::vector<bool> found(nodes.size());
  for (int index = 0; index < std::ssize(nodes); ++index) {
    const Node& node = nodes[index];
    if (has_effects(node) || !std::ranges::all_of(node.inputs, is_fixed)) {
      if (node.op != Op::kAdd && node.op != Op::kSub && node.op != Op::kMul) continue;
      for (const ValueId input : node.inputs) {
        if (widening_of(input) != kNone) found[widening_of(input)] = true;
      }
      continue;
    }
    for (const ValueId output : node.outputs) widenings[output] = kNone;
    if (node.op != Op::kRescale && node.op != Op::kReshape) continue;
    const graph::TensorType& input = graph.values[node.inputs[0]].type;
    if (graph.values[node.outputs[0]].type.dtype != DType::kInt32 || input.size() == 1) continue;
    widenings[node.outputs[0]] = input.dtype == DType::kInt8 ? index : widening_of(node.inputs[0]);
  }
  return found;
}

Recipe recipe_of(const Graph& graph, const Node& node) {
  Recipe recipe("folded", node.op, node.inputs.size(), node.attributes.all().size());
  for (const graph::Attribute& attribute : node.attributes.all()) {
    std::visit(
        [&](const auto& value) { recipe.add(attribute.name, attribute.value.index(), value); },
        attribute.value);
  }
  for (const std::vector<ValueId>* ids : {&node.inputs, &node.outputs}) {
    for (const ValueId id : *ids) {
      const graph::TensorType& type = graph.values[id].type;
      recipe.add(type.dtype, type.shape, type.block_scaled);
    }
  }
  return recipe;
}

// Takes the result from the model's store, if an earlier plan has left it there.
void evaluate_once(Graph& graph, const Node& node) {
  if (graph.store == nullptr || node.outputs.size() != 1) return evaluate(graph, node);
  std::vector<Bytes> sources;
  sources.reserve(node.inputs.size());
  for (const ValueId input : node.inputs) sources.push_back(graph.values[input].data);
  Bytes& result = graph.values[node.outputs[0]].data;
  result = derive(graph.store, recipe_of(graph, node), sources, [&] {
    evaluate(graph, node);
    return result;
  });
}

bool fold(Graph& graph, const Node& node, int64_t most_elements) {
  const auto is_constant = [&](ValueId id) { return graph.values[id].is_constant(); };
  const auto is_small = [&](ValueId id) { return graph.values[id].type.size() <= most_elements; };
  if (!std::ranges::all_of(node.inputs, is_constant) || has_effects(node) ||
      !std::ranges::all_of(node.outputs, is_small)) {
    return false;
  }
  if (has_trait(node.op, kKeepsBytes)) {
    graph.values[node.outputs[0]].data = graph.values[node.inputs[0]].data;
    return true;
  }
  poll_interrupt();
  try {
    evaluate_once(graph, node);
    return true;
  } catch (const UnpredictableError&) {
    return false;
  } catch (const Error&) {
    rethrow_in(describe(graph, node));
  }
}

}  // namespace

void fold_constants(Graph& graph, graph::Subgraph& subgraph, size_t first, int64_t most_elements) {
  std::vector<Node>& nodes = subgraph.nodes;
  const std::vector<bool> widenings = find_widenings(graph, std::span(nodes).subspan(first));
  size_t kept = first;
  for (size_t index = first; index < nodes.size(); ++index) {
    if (widenings[index - first] || !fold(graph, nodes[index], most_elements)) {
      std::swap(nodes[kept++], nodes[index]);
    }
  }
  nodes.resize(kept);
}

void fold_constants(Graph& graph) {
  for (graph::Subgraph& subgraph : graph.subgraphs) fold_constants(graph, subgraph);
}

}  // namespace assay::ops
