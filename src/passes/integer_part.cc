#include "passes/integer_part.h"

#include <algorithm>
#include <set>

namespace assay::passes {
namespace {

using graph::ValueId;

enum class Side { kNone, kBefore, kInside, kAfter };

class Splitter {
 public:
  explicit Splitter(const graph::Graph& graph)
      : graph_(graph), layers_(graph.layers.size()), values_(graph.values.size()) {}

  std::optional<IntegerPart> run() {
    if (!take_sides()) return std::nullopt;
    IntegerPart part{graph_};
    graph::Subgraph& main = part.graph.main();
    main.inputs.clear();
    main.outputs.clear();
    for (const ValueId id : graph_.main().outputs) {
      if (values_[id] == Side::kInside) add_once(main.outputs, id);
    }
    for (size_t i = 0; i < layers_.size(); ++i) {
      if (layers_[i] == Side::kNone) continue;
      const bool is_inside = layers_[i] == Side::kInside;
      if (!is_inside) part.omitted.push_back(graph_.layers[i].index);
      for (const ValueId id : graph_.layers[i].inputs) {
        if (is_inside && values_[id] == Side::kBefore) add_once(main.inputs, id);
        if (!is_inside && values_[id] == Side::kInside) add_once(main.outputs, id);
      }
    }
    if (part.omitted.empty() || main.outputs.empty() || !drop_nodes(main)) return std::nullopt;
    return part;
  }

 private:
  static void add_once(std::vector<ValueId>& ids, ValueId id) {
    if (std::ranges::count(ids, id) == 0) ids.push_back(id);
  }

  // False if floats lie between two integer layers, or if none of those is quantized.
  bool take_sides() {
    for (const ValueId id : graph_.main().inputs) values_[id] = Side::kBefore;
    const auto holds_floats = [&](ValueId id) {
      return is_float(graph_.values[id].type.dtype) && !graph_.values[id].is_constant();
    };
    const auto is_quantized = [&](ValueId id) {
      return graph_.values[id].origin && !graph_.values[id].origin->quantization.scales.empty();
    };
    bool has_quantized = false;
    for (size_t i = 0; i < layers_.size(); ++i) {
      const graph::Layer& layer = graph_.layers[i];
      if (layer.subgraph != 0) continue;
      Side latest = Side::kNone;
      for (const ValueId id : layer.inputs) latest = std::max(latest, values_[id]);
      if (std::ranges::any_of(layer.inputs, holds_floats) ||
          std::ranges::any_of(layer.outputs, holds_floats)) {
        layers_[i] = latest >= Side::kInside ? Side::kAfter : Side::kBefore;
      } else if (latest == Side::kAfter) {
        if (std::ranges::any_of(layer.outputs, is_quantized)) return false;
        layers_[i] = Side::kAfter;
      } else {
        layers_[i] = Side::kInside;
        has_quantized |= std::ranges::any_of(layer.outputs, is_quantized);
      }
      for (const ValueId id : layer.outputs) {
        if (!graph_.values[id].is_constant()) values_[id] = layers_[i];
      }
    }
    return has_quantized;
  }

  // False if a node that stays reads a value from inside a layer that goes.
  bool drop_nodes(graph::Subgraph& main) const {
    std::set<ValueId> lost(graph_.main().inputs.begin(), graph_.main().inputs.end());
    std::erase_if(main.nodes, [&](const graph::Node& node) {
      if (node.layer == graph::kNone || layers_[node.layer] == Side::kInside) return false;
      lost.insert(node.outputs.begin(), node.outputs.end());
      return true;
    });
    for (const ValueId id : main.inputs) lost.erase(id);
    return std::ranges::none_of(main.nodes, [&](const graph::Node& node) {
      return std::ranges::any_of(node.inputs, [&](ValueId id) { return lost.contains(id); });
    });
  }

  const graph::Graph& graph_;
  std::vector<Side> layers_;
  std::vector<Side> values_;
};

}  // namespace

std::optional<IntegerPart> integer_part(const graph::Graph& graph) { return Splitter(graph).run(); }

}  // namespace assay::passes
