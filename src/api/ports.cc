#include "api/ports.h"

#include <algorithm>
#include <unordered_map>

#include "base/fail.h"
#include "graph/fit.h"

namespace assay::api {

using graph::ValueId;

std::vector<TensorInfo> ports_of(const graph::Graph& graph, std::span<const ValueId> values,
                                 Shapes shapes) {
  std::vector<TensorInfo> ports;
  ports.reserve(values.size());
  for (const ValueId id : values) {
    const graph::Value& value = graph.values[id];
    TensorInfo& port = ports.emplace_back(*value.origin);
    if (shapes == Shapes::kChecked) {
      port.shape = value.type.shape;
      port.ranked = true;
    }
    if (value.type.block_scaled) {
      ports.push_back({port.name + "_scale", port.index, DType::kFloat8E8M0,
                       graph::scale_shape(port.shape), port.ranked});
    }
  }
  return ports;
}

bool is_scale(std::span<const TensorInfo> ports, size_t port) {
  return port > 0 && ports[port].index == ports[port - 1].index &&
         ports[port].name != ports[port - 1].name;
}

std::vector<int> indices_of(std::span<const TensorInfo> ports) {
  std::vector<int> indices;
  for (size_t i = 0; i < ports.size(); ++i) {
    if (!is_scale(ports, i)) indices.push_back(ports[i].index);
  }
  return indices;
}

std::vector<ValueId> layer_outputs(const graph::Graph& graph) {
  std::vector<ValueId> values;
  for (const graph::Layer& layer : graph.layers) {
    if (layer.subgraph != 0) continue;
    std::copy_if(layer.outputs.begin(), layer.outputs.end(), std::back_inserter(values),
                 [&](ValueId id) { return graph.values[id].origin != nullptr; });
  }
  return values;
}

std::vector<ValueId> values_at(const graph::Graph& graph, std::span<const int> indices) {
  std::unordered_map<int, ValueId> by_index;
  for (const std::vector<ValueId>& ids :
       {graph.main().inputs, graph.main().outputs, layer_outputs(graph)}) {
    for (const ValueId id : ids) by_index.emplace(graph.values[id].origin->index, id);
  }
  std::vector<ValueId> values;
  for (const int index : indices) {
    const auto found = by_index.find(index);
    if (found == by_index.end()) fail<InputError>("no layer makes a tensor with index {}", index);
    values.push_back(found->second);
  }
  return values;
}

LayerInfo info_of(const graph::Layer& layer) {
  return {layer.index, layer.name, layer.op, layer.location};
}

void expect_takes_bits(DType held_as, const TensorInfo& port) {
  graph::expect_takes_bits(held_as, port);
}

bool has_unknown_shape(const TensorInfo& port) {
  return !port.ranked || graph::has_unknown_dimension(port.shape);
}

}  // namespace assay::api
