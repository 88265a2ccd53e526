#include "passes/rewriter.h"

#include <utility>

#include "ops/signature.h"
#include "ops/validate.h"

namespace assay::passes {

using graph::kNone;
using graph::Node;
using graph::ValueId;

void Rewriter::apply(graph::Graph& graph, std::initializer_list<Rule> rules) {
  for (int subgraph = 0; subgraph < std::ssize(graph.subgraphs); ++subgraph) {
    Rewriter rewriter(graph, subgraph);
    std::vector<Node> nodes = std::exchange(graph.subgraphs[subgraph].nodes, {});
    graph.subgraphs[subgraph].nodes.reserve(nodes.size());
    for (Node& node : nodes) rewriter.offer(std::move(node), rules);
  }
}

Rewriter::Rewriter(graph::Graph& graph, int subgraph)
    : graph_(graph), subgraph_(graph.subgraphs[subgraph]), builder_(graph, subgraph) {
  uses_.reserve(3 * subgraph_.nodes.size());
  producers_.reserve(subgraph_.nodes.size());
  for (const Node& node : subgraph_.nodes) {
    for (const ValueId input : node.inputs) ++uses_[input];
  }
  for (const ValueId output : subgraph_.outputs) {
    ++uses_[output];
    outputs_.insert(output);
  }
}

void Rewriter::offer(Node node, std::initializer_list<Rule> rules) {
  for (ValueId& input : node.inputs) {
    if (const auto found = substitutes_.find(input); found != substitutes_.end())
      input = found->second;
  }
  std::vector<Node>& nodes = subgraph_.nodes;
  const size_t first_new = nodes.size();
  ValueId replacement = kNone;
  if (!node.outputs.empty() && !ops::has_effects(node) && !node.is_checked) {
    for (const Rule& rule : rules) {
      if (replacement == kNone) replacement = rule(*this, node);
    }
  }
  if (replacement == kNone) {
    nodes.push_back(std::move(node));
  } else {
    substitute(node, replacement, first_new);
  }
  for (size_t index = first_new; index < nodes.size(); ++index) {
    for (const ValueId output : nodes[index].outputs) producers_[output] = index;
  }
}

// The output keeps its identity where it can, since it may be one of the file's tensors.
void Rewriter::substitute(const Node& node, ValueId replacement, size_t first_new_node) {
  std::vector<Node>& nodes = subgraph_.nodes;
  const ValueId output = node.outputs[0];
  if (nodes.size() > first_new_node && nodes.back().outputs[0] == replacement) {
    nodes.back().outputs[0] = output;
  } else if (outputs_.contains(output)) {
    nodes.push_back({Op::kIdentity, {replacement}, {output}});
  } else {
    substitutes_[output] = replacement;
    uses_[replacement] += uses(output);
  }
  for (const ValueId input : node.inputs) --uses_[input];
  for (size_t index = first_new_node; index < nodes.size(); ++index) {
    nodes[index].layer = node.layer;
    for (const ValueId input : nodes[index].inputs) ++uses_[input];
  }
}

ValueId Rewriter::copy(const Node& node, std::vector<ValueId> inputs) {
  return builder_.add(node.op, std::move(inputs), type(node.outputs[0]).dtype, node.attributes);
}

const Node* Rewriter::producer(ValueId value) const {
  const auto found = producers_.find(value);
  return found == producers_.end() ? nullptr : &subgraph_.nodes[found->second];
}

const Node* Rewriter::sole_producer(ValueId value, Op op) const {
  const Node* node = producer(value);
  return node != nullptr && node->op == op && uses(value) == 1 ? node : nullptr;
}

int Rewriter::uses(ValueId value) const {
  const auto found = uses_.find(value);
  return found == uses_.end() ? 0 : found->second;
}

bool Rewriter::is_elementwise(const Node& node) const {
  if (!ops::has_trait(node.op, ops::kElementwise)) return false;
  // The operands that a signature calls `const` are not broadcast against the others.
  const ops::Signature& signature = ops::signature_of(node.op);
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (signature.input(i, node.inputs.size()).is_const && !is_parameter(node, i)) return false;
  }
  return !type(node.inputs[0]).block_scaled && !type(node.outputs[0]).block_scaled;
}

bool Rewriter::is_parameter(const Node& node, size_t input) const {
  const ValueId value = node.inputs[input];
  return is_constant(value) && (type(value).size() == 1 || (node.op == Op::kTable && input == 1));
}

ops::Operand Rewriter::constant(ValueId value) const {
  return {graph_.values[value].type, graph_.values[value].data.data()};
}

std::vector<int64_t> Rewriter::integers(ValueId value) const {
  const ops::Operand operand = constant(value);
  std::vector<int64_t> result(operand.size());
  for (int64_t i = 0; i < operand.size(); ++i) result[i] = operand.integer(i);
  return result;
}

}  // namespace assay::passes
