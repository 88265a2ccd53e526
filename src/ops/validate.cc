#include "ops/validate.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
#include "graph/limits.h"
#include "ops/order.h"
#include "ops/signature.h"

namespace assay::ops {
namespace {

using graph::Graph;
using graph::Node;
using graph::Subgraph;
using graph::Value;
using graph::ValueId;

void expect_known_shape(const Value& value) {
  const Shape& shape = value.type.shape;
  if (value.ranked && std::all_of(shape.begin(), shape.end(), [](int64_t n) { return n >= 0; })) {
    return;
  }
  fail<GraphError>("{} must have a known shape, but is {}", describe(value), to_string(value.type));
}

// What holds for every tensor, whichever operator takes it.
void check_value(Check& check, const Value& value) {
  expect_known_shape(value);
  const graph::TensorType& type = value.type;
  if (type.block_scaled && (type.rank() == 0 || type.shape.back() % graph::kBlockSize != 0)) {
    check.error_if(true, "the last axis must hold whole blocks of 32, but {} is {}",
                   describe(value), to_string(type));
  }
  if (type.rank() > graph::kMaxRank) {
    check.require(false, "{} has rank {}, and no level allows more than {}", describe(value),
                  type.rank(), graph::kMaxRank);
  }
  if (type.dtype == DType::kShape) {
    // Shapes are computed while the graph is checked, so one that keeps growing must stop that.
    const int64_t longest = limits_of(Level::kNone).shape_length;
    check.require(type.size() <= longest,
                  "a shape has {} entries, and no level allows more than {}", type.size(), longest);
    check.level_check("the length of a shape", type.size(), check.level().shape_length);
    return;
  }
  const int log2_size = static_cast<int>(check.level().log2_size);
  check.level_check("the rank", type.rank(), check.level().rank);
  const auto bytes = static_cast<int64_t>(type.bytes());
  if (bytes == 0) {
    check.unpredictable(fmt::format("REQUIRE: dimensions must be at least 1, but {} is {}",
                                    describe(value), to_string(type)));
  }
  for (const int64_t dimension : type.shape) {
    check.level_check("a dimension", dimension, INT64_MAX >> (63 - log2_size));
  }
  check.level_check("the size of a tensor in bytes", bytes,
                    INT64_MAX >> std::max(62 - log2_size, 0));
}

bool only_makes_constants(const Graph& graph, const Node& node) {
  return !has_effects(node) &&
         std::all_of(node.outputs.begin(), node.outputs.end(),
                     [&](ValueId id) { return graph.values[id].is_constant(); });
}

class Validator {
 public:
  Validator(Graph& graph, Level level, const Limits& limits)
      : graph_(graph), level_(level), limits_(limits), depths_(graph.subgraphs.size(), kUnseen) {}

  Findings run() {
    const int64_t depth = visit(0, 0);
    whole_graph().level_check("the nesting", depth, limits_of(level_).nesting);
    for (size_t i = 0; i < depths_.size(); ++i) {
      if (depths_[i] == kUnseen) graph_.subgraphs[i] = {.name = graph_.subgraphs[i].name};
    }
    // A graph beyond its level is never run, and is reported as that.
    if (findings_.unpredictable.empty()) check_sizes();
    return std::move(findings_);
  }

 private:
  static constexpr int64_t kUnseen = -1;
  static constexpr int64_t kOpen = -2;

  // Returns how deep the calls below the subgraph go.
  int64_t visit(int index, int64_t depth) {
    Subgraph& subgraph = graph_.subgraphs[index];
    if (depths_[index] == kOpen) fail<GraphError>("subgraph {} calls itself", quote(subgraph.name));
    graph::check_nesting("subgraphs", depth + std::max<int64_t>(depths_[index], 0), limits_);
    if (depths_[index] != kUnseen) return depths_[index];
    depths_[index] = kOpen;
    order_nodes(graph_, subgraph);
    check_ends(subgraph.inputs);
    int64_t below = 0;
    for (const Node& node : subgraph.nodes) {
      for (const int callee : node.subgraphs) {
        pass_shapes(node, graph_.subgraphs[callee]);
        below = std::max(below, 1 + visit(callee, depth + 1));
      }
      try {
        validate_node(graph_, node, level_, findings_);
      } catch (const Error&) {
        rethrow_in(describe(graph_, node));
      }
    }
    check_ends(subgraph.outputs);
    std::erase_if(subgraph.nodes,
                  [&](const Node& node) { return only_makes_constants(graph_, node); });
    return depths_[index] = below;
  }

  // A subgraph takes its caller's last inputs. The caller's check reports any mismatch.
  void pass_shapes(const Node& caller, const Subgraph& callee) {
    for (size_t i = 1; i <= std::min(caller.inputs.size(), callee.inputs.size()); ++i) {
      const Shape& shape = graph_.values[caller.inputs[caller.inputs.size() - i]].type.shape;
      Value& input = graph_.values[callee.inputs[callee.inputs.size() - i]];
      if (!input.ranked || graph::matches(input.type.shape, shape)) input.type.shape = shape;
      input.ranked = true;
    }
  }

  Check whole_graph() { return {graph_, kNoNode, {}, level_, findings_}; }

  void check_ends(const std::vector<ValueId>& ends) {
    Check check = whole_graph();
    for (const ValueId id : ends) check_value(check, graph_.values[id]);
  }

  void check_sizes() const {
    const auto check_all = [&](const std::vector<ValueId>& ids) {
      for (const ValueId id : ids) {
        const Value& value = graph_.values[id];
        if (!graph::fits(value.type, limits_))
          graph::check_size(describe(value), value.type, limits_);
      }
    };
    for (const Subgraph& subgraph : graph_.subgraphs) {
      check_all(subgraph.inputs);
      for (const Node& node : subgraph.nodes) check_all(node.outputs);
    }
    for (const graph::Variable& variable : graph_.variables) {
      graph::check_size("variable " + quote(variable.name), variable.type, limits_);
    }
  }

  Graph& graph_;
  Level level_;
  const Limits& limits_;
  std::vector<int64_t> depths_;
  Findings findings_;
};

}  // namespace

Findings validate(Graph& graph, Level level, const Limits& limits) {
  return Validator(graph, level, limits).run();
}

void validate_node(Graph& graph, const Node& node, Level level, Findings& findings) {
  for (const ValueId id : node.inputs) expect_known_shape(graph.values[id]);
  const std::vector<Operand> inputs = constant_operands(graph, node);
  Check check(graph, node, inputs, level, findings);
  signature_of(node.op).check(check);
  for (const ValueId id : node.inputs) check_value(check, graph.values[id]);
  operator_of(node.op).check(check);
  for (const ValueId id : node.outputs) check_value(check, graph.values[id]);

  // Later shapes depend on these values.
  const bool makes_shape = node.outputs.size() == 1 && check.output_type().dtype == DType::kShape;
  if (makes_shape && !has_effects(node) && !only_makes_constants(graph, node))
    evaluate(graph, node);
}

bool has_effects(const Node& node) {
  return !node.subgraphs.empty() || has_trait(node.op, kEffects);
}

std::vector<Operand> constant_operands(const Graph& graph, const Node& node) {
  std::vector<Operand> operands;
  operands.reserve(node.inputs.size());
  for (const ValueId id : node.inputs) {
    operands.emplace_back(graph.values[id].type, graph.values[id].data.data());
  }
  return operands;
}

void evaluate(Graph& graph, const Node& node) {
  const std::vector<Operand> inputs = constant_operands(graph, node);
  std::vector<std::vector<std::byte>> results;
  std::vector<Operand> outputs;
  for (const ValueId id : node.outputs) {
    const graph::TensorType& type = graph.values[id].type;
    outputs.emplace_back(type, results.emplace_back(type.bytes()).data());
  }
  std::vector<std::byte> scratch(scratch_bytes(graph, node));
  operator_of(node.op).run(Call(graph, node, inputs, outputs, nullptr, scratch.data()));
  for (size_t i = 0; i < results.size(); ++i) {
    graph.values[node.outputs[i]].data = Bytes::owning(std::move(results[i]));
  }
}

size_t scratch_bytes(const Graph& graph, const Node& node) {
  const Operator& op = operator_of(node.op);
  if (op.scratch_bytes == nullptr) return 0;
  const std::vector<Operand> inputs = constant_operands(graph, node);
  return op.scratch_bytes(Site(graph, node, inputs));
}

}  // namespace assay::ops
