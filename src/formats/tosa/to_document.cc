#include <fmt/format.h>

#include <unordered_map>

#include "formats/tensors/packing.h"
#include "formats/tosa/attributes.h"
#include "formats/tosa/unique_names.h"
#include "formats/tosa/write.h"
#include "ops/attributes.h"

namespace assay::formats::tosa {
namespace {

using graph::Graph;
using graph::ValueId;

TensorEntry tensor_entry(std::string name, const graph::TensorType& type, const Bytes& data) {
  TensorEntry entry{std::move(name), type.dtype, type.shape};
  entry.block_scaled = type.block_scaled;
  if (!data) return entry;
  const size_t values = graph::byte_count(type.dtype, type.shape);
  entry.data =
      is_packed(type.dtype) ? pack({type.dtype, type.shape, data.data()}) : data.slice(0, values);
  entry.scale_data = data.slice(values, data.size() - values);
  return entry;
}

class BlockWriter {
 public:
  BlockWriter(const Graph& graph, const std::vector<std::string>& block_names, UniqueNames& names)
      : graph_(graph), block_names_(block_names), names_(names) {}

  Block write(size_t index) {
    const graph::Subgraph& subgraph = graph_.subgraphs[index];
    block_.name = block_names_[index];
    block_.inputs = names_of(subgraph.inputs);
    block_.outputs = names_of(subgraph.outputs);
    for (const graph::Node& node : subgraph.nodes) add_operator(node);
    return std::move(block_);
  }

 private:
  void add_operator(const graph::Node& node) {
    OperatorEntry entry{std::string(name_of(node.op)), fields_of(node.attributes),
                        names_of(node.inputs), names_of(node.outputs)};
    if (node.layer != graph::kNone) entry.location = graph_.layers[node.layer].location;
    if (node.op == Op::kClamp && !node.inputs.empty())
      encode_bounds(graph_.values[node.inputs[0]].type.dtype, entry.attributes);
    if (node.op == Op::kVariableRead) entry.inputs = {variable_of(node)};
    if (node.op == Op::kVariableWrite) entry.outputs = {variable_of(node)};
    if (!node.subgraphs.empty()) {
      const bool is_if = node.op == Op::kCondIf;
      entry.attributes.set(is_if ? "then_graph" : "cond_graph", block_names_[node.subgraphs[0]]);
      entry.attributes.set(is_if ? "else_graph" : "body_graph", block_names_[node.subgraphs[1]]);
    }
    block_.operators.push_back(std::move(entry));
  }

  // Declares each value on its first use.
  std::vector<std::string> names_of(const std::vector<ValueId>& ids) {
    std::vector<std::string> names;
    for (const ValueId id : ids) {
      const auto [entry, is_new] = tensors_.try_emplace(id);
      if (is_new) entry->second = declare(id);
      names.push_back(entry->second);
    }
    return names;
  }

  std::string declare(ValueId id) {
    const graph::Value& value = graph_.values[id];
    const bool named = value.origin && !value.origin->name.empty();
    std::string name = names_.make(named ? value.origin->name : fmt::format("tensor-{}", id));
    block_.tensors.push_back(tensor_entry(name, value.type, value.data));
    block_.tensors.back().unranked = !value.ranked;
    if (value.is_constant()) {
      const bool is_shape = value.type.dtype == DType::kShape;
      block_.operators.push_back(
          {.op = std::string(name_of(is_shape ? Op::kConstShape : Op::kConst)), .outputs = {name}});
    }
    return name;
  }

  std::string variable_of(const graph::Node& node) {
    const int64_t index = node.attributes.get(attr::kVariable);
    const auto [entry, is_new] = variables_.try_emplace(index);
    if (is_new) {
      const graph::Variable& variable = graph_.variables[index];
      entry->second = names_.make(fmt::format("variable-{}", index));
      TensorEntry tensor = tensor_entry(entry->second, variable.type, variable.initial);
      tensor.variable = true;
      tensor.variable_name = variable.name;
      block_.tensors.push_back(std::move(tensor));
    }
    return entry->second;
  }

  const Graph& graph_;
  const std::vector<std::string>& block_names_;
  UniqueNames& names_;
  Block block_;
  std::unordered_map<ValueId, std::string> tensors_;
  std::unordered_map<int64_t, std::string> variables_;
};

}  // namespace

Document to_document(const Graph& graph, const Version& version) {
  UniqueNames unique_blocks, unique_tensors;
  std::vector<std::string> block_names;
  std::vector<bool> is_called(graph.subgraphs.size());
  for (const graph::Subgraph& subgraph : graph.subgraphs) {
    const bool keeps_name = !block_names.empty() && !subgraph.name.empty();
    block_names.push_back(unique_blocks.make(keeps_name ? subgraph.name : "main"));
    for (const graph::Node& node : subgraph.nodes) {
      for (const int callee : node.subgraphs) is_called[callee] = true;
    }
  }
  Document document{version};
  for (size_t i = 0; i < graph.subgraphs.size(); ++i) {
    if (i > 0 && !is_called[i]) continue;
    document.blocks.push_back(BlockWriter(graph, block_names, unique_tensors).write(i));
  }
  return document;
}

}  // namespace assay::formats::tosa
