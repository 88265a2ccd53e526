#include "ops/order.h"

#include <algorithm>
#include <memory_resource>
#include <queue>
#include <unordered_map>

#include "base/fail.h"
#include "ops/validate.h"

namespace assay::ops {
namespace {

using graph::Graph;
using graph::kNone;
using graph::Node;
using graph::Subgraph;
using graph::ValueId;

// The node that writes each value, or kNone for an input.
class Sources {
 public:
  Sources(const Graph& graph, const Subgraph& subgraph, std::pmr::memory_resource& memory)
      : graph_(graph), sources_(subgraph.nodes.size(), &memory) {
    for (const ValueId id : subgraph.inputs) sources_.emplace(id, kNone);
    for (int i = 0; i < std::ssize(subgraph.nodes); ++i) {
      for (const ValueId id : subgraph.nodes[i].outputs) {
        if (!sources_.emplace(id, i).second) {
          fail<GraphError>("{}: its output, {}, already has a source",
                           describe(graph, subgraph.nodes[i]), describe(graph.values[id]));
        }
      }
    }
  }

  // `reader` is null for an output of the subgraph.
  int of(ValueId id, const Node* reader) const {
    if (const auto found = sources_.find(id); found != sources_.end()) return found->second;
    if (graph_.values[id].is_constant()) return kNone;
    fail<GraphError>("{} is {}, but nothing gives it a value", describe(graph_.values[id]),
                     reader != nullptr ? "read by " + describe(graph_, *reader) : "an output");
  }

 private:
  const Graph& graph_;
  std::pmr::unordered_map<ValueId, int> sources_;
};

}  // namespace

void order_nodes(const Graph& graph, Subgraph& subgraph) {
  std::pmr::monotonic_buffer_resource memory;
  const Sources sources(graph, subgraph, memory);
  const int count = static_cast<int>(subgraph.nodes.size());
  std::pmr::vector<std::pmr::vector<int>> followers(count, &memory);
  std::vector<int> awaited(count);
  std::priority_queue<int, std::vector<int>, std::greater<>> ready;
  bool is_ordered = true;
  for (int i = 0, last_effect = kNone; i < count; ++i) {
    const Node& node = subgraph.nodes[i];
    const auto await = [&](int other) {
      if (other == kNone) return;
      followers[other].push_back(i);
      ++awaited[i];
      is_ordered = is_ordered && other < i;
    };
    for (const ValueId id : node.inputs) await(sources.of(id, &node));
    if (has_effects(node)) await(std::exchange(last_effect, i));
    if (awaited[i] == 0) ready.push(i);
  }
  for (const ValueId id : subgraph.outputs) sources.of(id, nullptr);
  if (is_ordered) return;

  std::vector<Node> ordered;
  ordered.reserve(count);
  while (!ready.empty()) {
    const int next = ready.top();
    ready.pop();
    ordered.push_back(std::move(subgraph.nodes[next]));
    for (const int follower : followers[next]) {
      if (--awaited[follower] == 0) ready.push(follower);
    }
  }
  const auto stuck = std::find_if(awaited.begin(), awaited.end(), [](int n) { return n > 0; });
  if (stuck != awaited.end()) {
    fail<GraphError>("{}: its inputs depend on a cycle in the graph",
                     describe(graph, subgraph.nodes[stuck - awaited.begin()]));
  }
  subgraph.nodes = std::move(ordered);
}

}  // namespace assay::ops
