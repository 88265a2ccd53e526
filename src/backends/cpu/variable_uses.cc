#include "backends/cpu/variable_uses.h"

#include <unordered_map>

namespace assay::cpu {
namespace {

using graph::ValueId;

struct Accesses {
  int nodes = 0;  // In all subgraphs.
  std::optional<size_t> read;
  std::optional<size_t> write;
};

struct Uses {
  int count = 0;
  size_t last = 0;  // An output is used after all steps.
};

bool accesses_variable(const graph::Node& node) {
  return node.op == Op::kVariableRead || node.op == Op::kVariableWrite;
}

std::vector<Accesses> find_accesses(const graph::Graph& graph, const std::vector<Step>& steps) {
  std::vector<Accesses> accesses(graph.variables.size());
  for (const graph::Subgraph& subgraph : graph.subgraphs) {
    for (const graph::Node& node : subgraph.nodes) {
      if (accesses_variable(node)) ++accesses[node.attributes.get(attr::kVariable)].nodes;
    }
  }
  for (size_t index = 0; index < steps.size(); ++index) {
    const graph::Node& node = graph.main().nodes[steps[index].nodes[0]];
    if (!accesses_variable(node)) continue;
    Accesses& found = accesses[node.attributes.get(attr::kVariable)];
    (node.op == Op::kVariableRead ? found.read : found.write) = index;
  }
  return accesses;
}

}  // namespace

std::vector<SharedVariable> find_shared_variables(const graph::Graph& graph,
                                                  const std::vector<Step>& steps,
                                                  const std::vector<ValueId>& owners) {
  if (graph.variables.empty()) return {};
  std::unordered_map<ValueId, Uses> uses;
  for (size_t index = 0; index <= steps.size(); ++index) {
    for (const ValueId value : index < steps.size() ? steps[index].inputs : graph.main().outputs) {
      Uses& found = uses[owners[value]];
      found = {found.count + 1, index};
    }
  }
  std::vector<SharedVariable> shared;
  const std::vector<Accesses> accesses = find_accesses(graph, steps);
  for (int variable = 0; variable < std::ssize(accesses); ++variable) {
    const auto& [nodes, read, write] = accesses[variable];
    const graph::Variable& declared = graph.variables[variable];
    // Without an initial value, the read has to say whether there is one yet.
    if (nodes != 2 || !read || !write || *write < *read || !declared.initial) continue;
    const ValueId old_value = steps[*read].outputs[0], new_value = steps[*write].inputs[0];
    const Uses of_old = uses[old_value];
    const auto is_whole = [&](ValueId value) {
      return graph.values[value].type.bytes() == declared.type.bytes();
    };
    if (of_old.count == 0 || of_old.last >= *write || !is_whole(old_value)) continue;
    shared.push_back({variable, *read});
    const Step& update = steps[of_old.last];
    if (of_old.count == 1 && update.can_work_in_place && owners[update.inputs[0]] == old_value &&
        update.outputs[0] == owners[new_value] && is_whole(update.outputs[0]) &&
        is_whole(new_value)) {
      shared.back().update_and_write = {of_old.last, *write};
    }
  }
  return shared;
}

}  // namespace assay::cpu
