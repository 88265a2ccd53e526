#include "fusion/lstm.h"

#include <algorithm>

#include "ops/families/lstm.h"

namespace assay::fusion {

using graph::kNone;
using In = ops::LstmInput;

std::optional<StatefulLstm> match_stateful_lstm(const Cover& cover, int index) {
  const graph::Node& node = cover.node(index);
  StatefulLstm lstm{{{index}, {node.inputs[In::kSequence]}, {node.outputs[0]}}};
  for (const size_t state : {In::kHidden, In::kCell}) {
    const int read = cover.fusable_producer(node.inputs[state], Op::kVariableRead);
    const int write = cover.fusable_reader(node.outputs[state], Op::kVariableWrite);
    if (read == kNone || write == kNone || index - read > 2 || write - index > 2)
      return std::nullopt;
    const int64_t variable = cover.node(read).attributes.get(attr::kVariable);
    if (variable != cover.node(write).attributes.get(attr::kVariable) ||
        !cover.graph().variables[variable].initial ||
        std::ranges::count(lstm.variables, variable) > 0) {
      return std::nullopt;
    }
    lstm.group.nodes.insert(lstm.group.nodes.end(), {read, write});
    lstm.variables.push_back(static_cast<int>(variable));
  }
  return lstm;
}

}  // namespace assay::fusion
