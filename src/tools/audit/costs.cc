#include "tools/audit/costs.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/parse.h"
#include "base/sizes.h"
#include "formats/tensors/packing.h"
#include "formats/tflite/model.h"
#include "passes/cut_layer.h"

namespace assay::tools {
namespace {

using graph::Graph;
using graph::Layer;
using graph::TensorType;
using graph::ValueId;

int64_t rows_of(const TensorType& type) {
  return type.size() == 0 ? 0 : type.size() / (type.rank() == 0 ? 1 : type.shape.back());
}

// The elements of the weights in these slots of a .tflite layer.
int64_t weights_in(const Graph& graph, const Layer& layer, size_t first, size_t last) {
  const std::vector<int>& slots =
      std::any_cast<const formats::tflite::OperatorEntry&>(layer.details).inputs;
  int64_t count = 0;
  for (size_t slot = first; slot <= last && slot < slots.size(); ++slot) {
    const auto found = std::ranges::find(
        layer.inputs, slots[slot], [&](ValueId id) { return graph.values[id].origin->index; });
    if (found != layer.inputs.end()) count += graph.values[*found].type.size();
  }
  return count;
}

int64_t macs_of(const Graph& graph, const Layer& layer) {
  if (layer.outputs.empty() || layer.inputs.size() < 2) return 0;
  const TensorType& input = graph.values[layer.inputs[0]].type;
  const TensorType& output = graph.values[layer.outputs[0]].type;
  if (output.size() == 0) return 0;
  if (layer.op.starts_with("MATMUL") || layer.op == "BATCH_MATMUL") {
    // Whichever way the first matrix lies.
    const int64_t depth = input.shape.back() * input.shape.rbegin()[1] / output.shape.rbegin()[1];
    return checked_multiply(output.size(), depth);
  }
  int64_t weights = 0;
  if (layer.op == "SVDF") {
    weights = weights_in(graph, layer, 1, 2);
  } else if (layer.op == "UNIDIRECTIONAL_SEQUENCE_LSTM") {
    weights = weights_in(graph, layer, 1, 11) + weights_in(graph, layer, 16, 16);
  } else if (layer.op == "CONV2D_BLOCK_SCALED") {
    weights = graph.values[layer.inputs[2]].type.size();
  } else if (lists("CONV_2D DEPTHWISE_CONV_2D TRANSPOSE_CONV FULLY_CONNECTED", layer.op) &&
             !graph.tosa_rules) {
    weights = weights_in(graph, layer, 1, 1);
  } else if (lists("CONV2D CONV3D DEPTHWISE_CONV2D TRANSPOSE_CONV2D FULLY_CONNECTED", layer.op)) {
    weights = graph.values[layer.inputs[1]].type.size();
  }
  return checked_multiply(weights, rows_of(output));
}

int64_t stored_bytes(const graph::Value& value) {
  if (value.compressed_bytes > 0) return value.compressed_bytes;
  return static_cast<int64_t>(formats::packed_size(value.type.dtype, value.type.size()));
}

class Costs {
 public:
  Costs(const Graph& graph, AuditResult& result)
      : graph_(graph),
        result_(result),
        layers_(graph.subgraphs.size()),
        peaks_(layers_.size(), -1) {
    for (int layer = 0; layer < std::ssize(graph.layers); ++layer) {
      layers_[graph.layers[layer].subgraph].push_back(layer);
      results_.insert(graph.layers[layer].outputs.begin(), graph.layers[layer].outputs.end());
    }
    if (graph.tosa_rules) sort_by_dependence(layers_[0]);
    for (const graph::Subgraph& subgraph : graph.subgraphs) {
      for (const graph::Node& node : subgraph.nodes) {
        for (const int callee : node.subgraphs) callees_.emplace(node.layer, callee);
        if (node.op == Op::kVariableRead && !results_.contains(node.outputs[0]))
          state_.insert(node.outputs[0]);
      }
    }
  }

  void add() {
    std::set<std::pair<const std::byte*, size_t>> counted;
    for (size_t position = 0; position < graph_.layers.size(); ++position) {
      const Layer& layer = graph_.layers[position];
      LayerAudit& entry = result_.layers[position];
      entry.macs = macs_of(graph_, layer);
      result_.macs = checked_add(result_.macs, entry.macs);
      for (const ValueId id : std::set(layer.inputs.begin(), layer.inputs.end())) {
        const graph::Value& value = graph_.values[id];
        if (!is_weight(id) || value.type.dtype == DType::kShape) continue;
        entry.weight_bytes += stored_bytes(value);
        // Tensors may share a buffer.
        if (counted.emplace(value.data.data(), value.data.size()).second)
          result_.weight_bytes += stored_bytes(value);
      }
    }
    int64_t variables = 0;
    for (const graph::Variable& variable : graph_.variables)
      variables += static_cast<int64_t>(variable.type.bytes());
    result_.activation_bytes = variables + peak_of(0);
    for (LayerAudit& entry : result_.layers) entry.activation_bytes += variables;
  }

 private:
  // A layer's result takes memory on the device even if it is a constant here.
  bool is_weight(ValueId id) const {
    return graph_.values[id].is_constant() && !results_.contains(id);
  }

  // A TOSA file may list its operators in any order.
  void sort_by_dependence(std::vector<int>& layers) const {
    const passes::LayerCutter cutter(graph_);
    std::erase_if(layers, [&](int layer) { return !graph_.layers[layer].outputs.empty(); });
    layers.insert(layers.begin(), cutter.layers().begin(), cutter.layers().end());
  }

  int64_t peak_of(int subgraph) {
    if (peaks_[subgraph] >= 0) return peaks_[subgraph];
    const std::vector<int>& layers = layers_[subgraph];
    const auto end = std::ssize(layers);
    // The first and the last step at which each tensor is alive.
    std::map<ValueId, std::pair<int64_t, int64_t>> lives;
    const auto touch = [&](std::span<const ValueId> values, int64_t step) {
      for (const ValueId id : values) {
        if (!is_weight(id) && !state_.contains(id))
          lives.try_emplace(id, step, step).first->second.second = step;
      }
    };
    touch(graph_.subgraphs[subgraph].inputs, 0);
    for (int64_t step = 0; step < end; ++step) {
      touch(graph_.layers[layers[step]].inputs, step);
      touch(graph_.layers[layers[step]].outputs, step);
    }
    touch(graph_.subgraphs[subgraph].outputs, end);

    std::vector<int64_t> changes(end + 2);
    for (const auto& [id, life] : lives) {
      changes[life.first] += stored_bytes(graph_.values[id]);
      changes[life.second + 1] -= stored_bytes(graph_.values[id]);
    }
    int64_t alive = 0, peak = changes[0];
    for (int64_t step = 0; step < end; ++step) {
      alive += changes[step];
      int64_t inside = 0;
      for (auto [call, last] = callees_.equal_range(layers[step]); call != last; ++call)
        inside = std::max(inside, peak_of(call->second));
      result_.layers[layers[step]].activation_bytes = alive + inside;
      peak = std::max(peak, alive + inside);
    }
    return peaks_[subgraph] = peak;
  }

  const Graph& graph_;
  AuditResult& result_;
  /// For each subgraph, in the order of running.
  std::vector<std::vector<int>> layers_;
  std::vector<int64_t> peaks_;
  std::multimap<int, int> callees_;
  std::set<ValueId> results_;
  /// What layers read in place from variables.
  std::set<ValueId> state_;
};

}  // namespace

void add_costs(const Graph& graph, AuditResult& result) { Costs(graph, result).add(); }

}  // namespace assay::tools
