#include "tools/inspect/layers.h"

#include "api/ports.h"
#include "formats/tflite/model.h"
#include "ops/operator.h"

namespace assay::tools {
namespace {

LayerAttribute attribute_of(std::string_view name, const graph::AttributeValue& value) {
  return std::visit(
      [&](const auto& held) -> LayerAttribute {
        if constexpr (std::is_same_v<decltype(held), const DType&>) {
          return {std::string(name), std::string(name_of(held))};
        } else {
          return {std::string(name), held};
        }
      },
      value);
}

void add_options(const formats::Fields& options, LayerDescription& layer) {
  static const std::map<std::string_view, std::vector<std::string_view>> enumerators = {
      {"padding", {"SAME", "VALID"}},
      {"fused_activation_function", {"NONE", "RELU", "RELU_N1_TO_1", "RELU6", "TANH", "SIGN_BIT"}}};
  for (const auto& [name, value] : options.all()) {
    LayerAttribute& attribute = layer.attributes.emplace_back(attribute_of(name, value));
    const auto names = enumerators.find(name);
    const auto* number = std::get_if<int64_t>(&value);
    if (names != enumerators.end() && number != nullptr && *number >= 0 &&
        *number < std::ssize(names->second))
      attribute.value = std::string(names->second[*number]);
  }
}

void add_attributes(const graph::Graph& graph, const graph::Node& node, LayerDescription& layer) {
  for (const graph::AttributeKey& key : ops::operator_of(node.op).attributes) {
    const graph::AttributeValue* value = node.attributes.find(key);
    if (value == nullptr || key.name == attr::kToEnd.name) continue;
    LayerAttribute& attribute = layer.attributes.emplace_back(attribute_of(key.name, *value));
    const auto* number = std::get_if<int64_t>(value);
    if (number != nullptr && key.kind == graph::AttributeKey::Kind::kFlag)
      attribute.value = *number != 0;
    if (number != nullptr && key.name == attr::kVariable.name)
      attribute.value = graph.variables[*number].name;
  }
  if (!node.subgraphs.empty())
    layer.attributes.push_back({"subgraphs", Shape(node.subgraphs.begin(), node.subgraphs.end())});
}

std::vector<LayerTensor> tensors_of(const graph::Graph& graph,
                                    const std::vector<graph::ValueId>& ids, api::Shapes shapes) {
  std::vector<LayerTensor> tensors;
  for (const graph::ValueId& id : ids) {
    if (!graph.values[id].origin) continue;
    for (TensorInfo& port : api::ports_of(graph, {&id, 1}, shapes))
      tensors.push_back({std::move(port), graph.values[id].is_constant()});
  }
  return tensors;
}

void take_tensors(const graph::Graph& graph, api::Shapes shapes,
                  std::vector<LayerDescription>& layers) {
  for (size_t i = 0; i < layers.size(); ++i) {
    layers[i].inputs = tensors_of(graph, graph.layers[i].inputs, shapes);
    layers[i].outputs = tensors_of(graph, graph.layers[i].outputs, shapes);
  }
}

}  // namespace

std::vector<LayerDescription> describe_layers(const graph::Graph& graph) {
  std::vector<LayerDescription> layers;
  for (const graph::Layer& layer : graph.layers) {
    layers.push_back({api::info_of(layer), layer.subgraph});
    if (const auto* entry = std::any_cast<formats::tflite::OperatorEntry>(&layer.details))
      add_options(entry->options, layers.back());
  }
  for (const graph::Subgraph& subgraph : graph.subgraphs) {
    for (const graph::Node& node : subgraph.nodes) {
      if (!graph.tosa_rules || node.layer == graph::kNone) continue;
      LayerDescription& layer = layers[node.layer];
      const bool is_own = layer.op == name_of(node.op) || layer.op == name_of(Op::kIdentity);
      if (is_own && layer.attributes.empty()) add_attributes(graph, node, layer);
    }
  }
  take_tensors(graph, api::Shapes::kDeclared, layers);
  return layers;
}

void take_checked_shapes(const graph::Graph& graph, std::vector<LayerDescription>& layers) {
  take_tensors(graph, api::Shapes::kChecked, layers);
}

}  // namespace assay::tools
