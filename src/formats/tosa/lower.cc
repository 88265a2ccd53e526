#include "formats/tosa/lower.h"

#include <algorithm>
#include <memory_resource>
#include <unordered_map>

#include "base/fail.h"
#include "base/text.h"
#include "formats/tosa/attributes.h"
#include "formats/tosa/constants.h"
#include "formats/tosa/upgrade.h"
#include "graph/elements.h"
#include "ops/operator.h"

namespace assay::formats::tosa {
namespace {

using graph::Graph;
using graph::Node;
using graph::ValueId;

struct Ends {
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
};

bool is(const OperatorEntry& entry, Op op) { return entry.op == name_of(op); }

bool is_constant(const OperatorEntry& entry) {
  return is(entry, Op::kConst) || is(entry, Op::kConstShape);
}

bool is_access(const OperatorEntry& entry) {
  return is(entry, Op::kVariableRead) || is(entry, Op::kVariableWrite);
}

Op op_of(const OperatorEntry& entry) {
  if (entry.op == kFullyConnected) return Op::kConv2d;
  const std::optional<Op> op = ops::op_named(entry.op);
  if (!op) fail<UnsupportedError>("operator {} is not implemented", quote(entry.op));
  return *op;
}

void expect_no_broadcast(const graph::Value& a, const graph::Value& b) {
  if (!a.ranked || !b.ranked) return;
  const Shape &left = a.type.shape, &right = b.type.shape;
  if (left.size() == 3 && right.size() == 3 &&
      (left[0] == right[0] || std::min(left[0], right[0]) == kUnknownDimension)) {
    return;
  }
  fail<GraphError>(
      "ERROR_IF: before 1.1, A and B must have rank 3 and one batch, but are {} and {}",
      graph::to_string(left), graph::to_string(right));
}

// The operator table allows these for Assay's own use.
void expect_movable(DType dtype) {
  if (dtype != DType::kInt4 && dtype != DType::kInt48) return;
  fail<GraphError>("ERROR_IF: the operator does not take these types: input1 {}", name_of(dtype));
}

// What the blocks of a document share.
struct Scope {
  const Document& document;
  Graph& graph;
  std::unordered_map<std::string_view, int> subgraphs;
  std::unordered_map<std::string_view, int> variables;
  bool has_open_inputs = false;
};

class BlockLowering {
 public:
  BlockLowering(Scope& scope, const Block& block, int subgraph)
      : scope_(scope),
        graph_(scope.graph),
        version_(scope.document.version),
        block_(block),
        subgraph_(subgraph),
        builder_(scope.graph, subgraph) {}

  void run(std::span<const Shape> input_shapes) {
    declare_tensors();
    graph::Subgraph& subgraph = graph_.subgraphs[subgraph_];
    subgraph.name = block_.name;
    subgraph.nodes.reserve(block_.operators.size());
    subgraph.inputs = find(block_.inputs);
    if (subgraph_ == 0) {
      settle_inputs(input_shapes);
    } else {
      expect_known(subgraph.inputs);
      expect_known(find(block_.outputs));
    }
    for (int index = 0; index < std::ssize(block_.operators); ++index) {
      try {
        add_operator(index);
      } catch (const Error&) {
        rethrow_in(describe(layer_at(index)));
      }
    }
    for (const ValueId output : find(block_.outputs)) subgraph.outputs.push_back(read(output));
  }

 private:
  void declare_tensors() {
    ids_.reserve(block_.tensors.size());
    const auto first = static_cast<ValueId>(graph_.values.size());
    for (const TensorEntry& tensor : block_.tensors) declare(tensor);

    enum class Source { kNothing, kConstant, kComputed };
    std::vector<Source> sources(block_.tensors.size());
    const auto note = [&](const std::vector<std::string>& names, Source source) {
      for (const std::string& name : names) {
        const auto found = ids_.find(name);
        if (found == ids_.end()) continue;
        sources[found->second - first] = std::max(sources[found->second - first], source);
      }
    };
    note(block_.inputs, Source::kComputed);
    for (const OperatorEntry& entry : block_.operators) {
      note(entry.outputs, is_constant(entry) ? Source::kConstant : Source::kComputed);
    }
    for (int i = 0; i < std::ssize(sources); ++i) {
      const TensorEntry& tensor = block_.tensors[i];
      if (tensor.variable) {
        declare_variable(tensor, first + i);
      } else if (sources[i] == Source::kConstant ||
                 (sources[i] == Source::kNothing && tensor.data.size() > 0)) {
        graph_.values[first + i].data = constant_data(tensor, version_, graph_.store);
      }
    }
  }

  void declare(const TensorEntry& tensor) {
    if (std::any_of(tensor.shape.begin(), tensor.shape.end(),
                    [](int64_t dimension) { return dimension < kUnknownDimension; })) {
      fail<GraphError>("tensor {} must have no negative dimension, but its shape is {}",
                       quote(tensor.name), graph::to_string(tensor.shape));
    }
    TensorInfo info{tensor.name, static_cast<int>(ids_.size()), tensor.dtype, tensor.shape,
                    !tensor.unranked};
    const ValueId id =
        graph_.add({.type = {graph::as_signed(tensor.dtype), tensor.shape, tensor.block_scaled},
                    .ranked = !tensor.unranked,
                    .origin = std::make_shared<TensorInfo>(std::move(info))});
    if (!ids_.emplace(tensor.name, id).second) {
      fail<GraphError>("tensor {} must be declared only once", quote(tensor.name));
    }
  }

  void declare_variable(const TensorEntry& tensor, ValueId id) {
    const std::string& name = tensor.variable_name.empty() ? tensor.name : tensor.variable_name;
    const auto [entry, is_new] = scope_.variables.emplace(name, graph_.variables.size());
    if (is_new) graph_.variables.push_back({tensor.name, graph_.values[id].type});
    graph::Variable& variable = graph_.variables[entry->second];
    if (variable.type != graph_.values[id].type) {
      fail<UnpredictableError>("REQUIRE: variable {} must have one type, but is both {} and {}",
                               quote(name), to_string(variable.type),
                               to_string(graph_.values[id].type));
    }
    if (tensor.data.size() > 0) variable.initial = constant_data(tensor, version_, graph_.store);
    variables_.emplace(id, entry->second);
  }

  void settle_inputs(std::span<const Shape> shapes) {
    const std::vector<ValueId>& inputs = graph_.main().inputs;
    for (size_t i = 0; i < inputs.size(); ++i) {
      graph::Value& input = graph_.values[inputs[i]];
      scope_.has_open_inputs |= !input.ranked || graph::has_unknown_dimension(input.type.shape);
      if (i < shapes.size()) input.type.shape = shapes[i];
      std::replace(input.type.shape.begin(), input.type.shape.end(), kUnknownDimension, int64_t{1});
      input.ranked = true;
    }
  }

  // Unknown dimensions come from the main block's inputs. Without any there, one that crosses the
  // boundary of a subgraph is a mismatch.
  void expect_known(const std::vector<ValueId>& boundary) const {
    for (const ValueId id : boundary) {
      const graph::Value& value = graph_.values[id];
      if (scope_.has_open_inputs || !graph::has_unknown_dimension(value.type.shape)) continue;
      fail<GraphError>("ERROR_IF: a subgraph must have its caller's shapes, but {} of {} is {}",
                       describe(value), quote(block_.name), to_string(value.type));
    }
  }

  std::vector<ValueId> find(const std::vector<std::string>& names) const {
    std::vector<ValueId> ids;
    ids.reserve(names.size());
    for (const std::string& name : names) {
      const auto found = ids_.find(name);
      if (found == ids_.end()) {
        fail<GraphError>("tensor {} must be declared in block {}", quote(name), quote(block_.name));
      }
      ids.push_back(found->second);
    }
    return ids;
  }

  graph::Layer layer_at(int index) const {
    const OperatorEntry& entry = block_.operators[index];
    return {.subgraph = subgraph_,
            .index = index,
            .name = entry.outputs.empty() ? "" : entry.outputs.front(),
            .op = entry.op,
            .location = entry.location};
  }

  void add_operator(int index) {
    const OperatorEntry& entry = block_.operators[index];
    Ends ends{find(entry.inputs), find(entry.outputs)};
    const auto is_variable = [&](ValueId id) { return variables_.contains(id); };
    // A variable's declaration says nothing that its tensor does not.
    if (entry.op == "VARIABLE") return;
    if (is_constant(entry)) {
      if (std::ranges::any_of(ends.outputs, is_variable)) return;
      return builder_.add_unchecked(
          {op_of(entry), std::move(ends.inputs), std::move(ends.outputs)});
    }
    graph::Layer layer = layer_at(index);
    std::erase_if(layer.inputs = ends.inputs, is_variable);
    std::erase_if(layer.outputs = ends.outputs, is_variable);
    const bool has_variables = layer.inputs != ends.inputs || layer.outputs != ends.outputs;
    builder_.begin_layer(std::move(layer));
    if (has_variables || is_access(entry)) {
      add_with_variables(entry, std::move(ends));
    } else {
      add_node(entry, std::move(ends));
    }
    builder_.end_layer();
  }

  void add_node(const OperatorEntry& entry, Ends ends) {
    Node node{op_of(entry), std::move(ends.inputs), std::move(ends.outputs)};
    if (node.op == Op::kCondIf) link(entry, node, {"then", "else"});
    if (node.op == Op::kWhileLoop) link(entry, node, {"cond", "body"});
    if (!node.subgraphs.empty()) expect_known(node.outputs);
    if ((node.op == Op::kReshape || node.op == Op::kSlice) && !node.inputs.empty()) {
      expect_movable(builder_.dtype(node.inputs[0]));
    }
    if (node.op == Op::kMatmul && (version_.is_legacy() || version_.minor == 0) &&
        node.inputs.size() >= 2) {
      expect_no_broadcast(graph_.values[node.inputs[0]], graph_.values[node.inputs[1]]);
    }
    if (version_.is_legacy()) return upgrade(builder_, entry, std::move(node), version_);
    if (node.op == Op::kClamp && !node.inputs.empty()) {
      Fields decoded = entry.attributes;
      decode_bounds(builder_.dtype(node.inputs[0]), decoded);
      take_attributes(decoded, node);
    }
    take_attributes(entry.attributes, node);
    builder_.add_unchecked(std::move(node));
  }

  void link(const OperatorEntry& entry, Node& node,
            std::initializer_list<std::string> roles) const {
    for (const std::string& role : roles) {
      const std::string& name =
          entry.attributes.text(role + (version_.is_legacy() ? "_branch" : "_graph"));
      const auto found = scope_.subgraphs.find(name);
      if (found == scope_.subgraphs.end()) {
        fail<GraphError>("the file must have the {} block, {}", role, quote(name));
      }
      node.subgraphs.push_back(found->second);
    }
  }

  // A variable is a tensor in the file, and state beside the tensors in the graph.
  void add_with_variables(const OperatorEntry& entry, Ends ends) {
    const bool is_copy = op_of(entry) == Op::kIdentity || is_access(entry);
    if (is_copy && ends.inputs.size() == 1 && ends.outputs.size() == 1) {
      const ValueId from = ends.inputs[0], to = ends.outputs[0];
      if (variables_.contains(to)) return access(Op::kVariableWrite, to, {read(from)}, {});
      if (variables_.contains(from)) return access(Op::kVariableRead, from, {}, {to});
    }
    if (is_copy) fail<GraphError>("it must copy one tensor, to or from one that is a variable");
    for (ValueId& input : ends.inputs) input = read(input);
    std::vector<std::pair<ValueId, ValueId>> writes;
    for (ValueId& output : ends.outputs) {
      if (!variables_.contains(output)) continue;
      writes.emplace_back(output, graph_.add(graph_.values[output]));
      output = writes.back().second;
    }
    add_node(entry, std::move(ends));
    for (const auto& [variable, value] : writes) access(Op::kVariableWrite, variable, {value}, {});
  }

  // The value that a tensor has at this point of the block.
  ValueId read(ValueId tensor) {
    if (!variables_.contains(tensor)) return tensor;
    const ValueId value = graph_.add(graph_.values[tensor]);
    access(Op::kVariableRead, tensor, {}, {value});
    return value;
  }

  void access(Op op, ValueId variable, std::vector<ValueId> inputs, std::vector<ValueId> outputs) {
    builder_.add_unchecked({op,
                            std::move(inputs),
                            std::move(outputs),
                            {{attr::kVariable, int64_t{variables_.at(variable)}}}});
  }

  Scope& scope_;
  Graph& graph_;
  const Version& version_;
  const Block& block_;
  int subgraph_;
  ops::Builder builder_;
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<std::string_view, ValueId> ids_{&memory_};
  std::unordered_map<ValueId, int> variables_;
};

}  // namespace

Graph lower(const Document& document, std::span<const Shape> input_shapes, WeightStore* store) {
  if (document.blocks.empty()) fail<GraphError>("the graph must have a block");
  std::vector<const Block*> blocks;
  blocks.reserve(document.blocks.size());
  for (const Block& block : document.blocks) blocks.push_back(&block);
  std::stable_partition(blocks.begin(), blocks.end(),
                        [](const Block* block) { return block->name == "main"; });

  const Version& version = document.version;
  Graph graph{.format = "TOSA",
              .version = fmt::format("{}.{}.{}{}", version.major, version.minor, version.patch,
                                     version.draft ? " draft" : ""),
              .store = store};
  graph.subgraphs.resize(blocks.size());
  graph.values.reserve(blocks[0]->tensors.size());
  Scope scope{document, graph};
  for (int i = 0; i < std::ssize(blocks); ++i) scope.subgraphs.emplace(blocks[i]->name, i);
  for (int i = 0; i < std::ssize(blocks); ++i) {
    if (!blocks[i]->region.empty()) scope.subgraphs.emplace(blocks[i]->region, i);
  }
  for (int i = 0; i < std::ssize(blocks); ++i)
    BlockLowering(scope, *blocks[i], i).run(input_shapes);
  return graph;
}

}  // namespace assay::formats::tosa
