#pragma once

#include <functional>
#include <initializer_list>
#include <memory_resource>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "graph/graph.h"
#include "ops/builder.h"

namespace assay::passes {

/// Passes over a subgraph once, in order, and offers each node to rules, which may compute the
/// node's output in another way. A rule looks only backwards and removes nothing, so it cannot take
/// a tensor away from another reader. What it makes useless goes with the dead nodes.
class Rewriter {
 public:
  using ValueId = graph::ValueId;

  /// Returns a value equal to the node's first output, and adds nodes that write any others. Or
  /// returns kNone, and adds no node.
  using Rule = std::function<ValueId(Rewriter&, const graph::Node&)>;

  /// Applies the first of `rules` that takes it to each node with outputs, unless it has
  /// effects or is checked.
  static void apply(graph::Graph& graph, std::initializer_list<Rule> rules);

  const graph::Graph& graph() const { return graph_; }

  /// For the new nodes.
  ops::Builder& builder() { return builder_; }

  /// A node like `node` on other inputs.
  ValueId copy(const graph::Node& node, std::vector<ValueId> inputs);

  /// The node that makes `value`; null if there is none. It lasts until a node is added.
  const graph::Node* producer(ValueId value) const;

  /// The same, if that is an `op` and its result has no other use, so that bypassing it is a gain.
  const graph::Node* sole_producer(ValueId value, Op op) const;

  /// How many operands and outputs of the subgraph are `value`.
  int uses(ValueId value) const;

  /// Whether each element of the output depends only on the inputs at its own position.
  bool is_elementwise(const graph::Node& node) const;

  /// Whether an input of such a node is a constant that is the same at every position.
  bool is_parameter(const graph::Node& node, size_t input) const;

  /// It lasts until a value is added.
  const graph::TensorType& type(ValueId value) const { return graph_.values[value].type; }
  bool is_constant(ValueId value) const { return graph_.values[value].is_constant(); }

  /// The elements of a constant.
  ops::Operand constant(ValueId value) const;
  std::vector<int64_t> integers(ValueId value) const;

 private:
  Rewriter(graph::Graph& graph, int subgraph);

  void offer(graph::Node node, std::initializer_list<Rule> rules);
  void substitute(const graph::Node& node, ValueId replacement, size_t first_new_node);

  graph::Graph& graph_;
  graph::Subgraph& subgraph_;
  ops::Builder builder_;
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_set<ValueId> outputs_{&memory_};
  std::pmr::unordered_map<ValueId, int> uses_{&memory_};
  std::pmr::unordered_map<ValueId, size_t> producers_{&memory_};
  std::pmr::unordered_map<ValueId, ValueId> substitutes_{&memory_};
};

}  // namespace assay::passes
