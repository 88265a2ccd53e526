#include "graph/graph.h"

#include <fmt/format.h>

#include "base/text.h"

namespace assay::graph {

ValueId Graph::add(Value value) {
  values.push_back(std::move(value));
  return static_cast<ValueId>(values.size()) - 1;
}

std::string at_location(std::string_view location) {
  constexpr size_t kLongest = 500;
  if (location.empty()) return "";
  return " at " + printable(location.substr(0, kLongest)) +
         (location.size() > kLongest ? "..." : "");
}

std::string describe(const Layer& layer) {
  const std::string place =
      layer.subgraph > 0 ? fmt::format(" of subgraph {}", layer.subgraph) : "";
  return fmt::format("layer {}{} ({} {}){}", layer.index, place, printable(layer.op),
                     quote(layer.name), at_location(layer.location));
}

std::string describe(const Graph& graph, const Node& node) {
  if (node.layer == kNone) return std::string(name_of(node.op));
  const Layer& layer = graph.layers[node.layer];
  return layer.op == name_of(node.op) ? describe(layer)
                                      : fmt::format("{}, as {}", describe(layer), node.op);
}

std::string describe(const Value& value) {
  return value.origin ? "tensor " + quote(value.origin->name) : "an unnamed tensor";
}

}  // namespace assay::graph
