#include "backends/cpu/steps/step.h"

#include <algorithm>

#include "backends/cpu/steps/selectors.h"

namespace assay::cpu {

std::optional<Step> step_of(fusion::Group group, std::unique_ptr<kernels::Kernel> kernel) {
  if (!kernel) return std::nullopt;
  return Step{std::move(group), std::move(kernel)};
}

int64_t count_constant_bytes(const graph::Graph& graph) {
  int64_t bytes = 0;
  for (const graph::Value& value : graph.values) {
    if (value.is_constant()) bytes += static_cast<int64_t>(value.type.bytes());
  }
  return bytes;
}

Selection::Selection(const graph::Graph& graph, const graph::Subgraph& subgraph, int threads)
    : Cover(graph, subgraph),
      threads_(threads),
      constant_bytes_(count_constant_bytes(graph)),
      is_main_(&subgraph == &graph.main()) {}

bool Selection::is_read_once(graph::ValueId id, Op op) const {
  constexpr size_t kMostReaders = 4;  // As when a table of embeddings is the last layer's weights.
  const std::span<const int> readers = dataflow().readers(id);
  return is_main_ && readers.size() <= kMostReaders &&
         std::ranges::count(readers, op, [&](int reader) { return node(reader).op; }) <= 1;
}

std::vector<Step> select_steps(const graph::Graph& graph, const graph::Subgraph& subgraph,
                               int threads) {
  Selection selection(graph, subgraph, threads);
  std::vector<Step> steps(subgraph.nodes.size());
  const auto offer_all = [&](Selector selector) {
    for (int node = selection.node_count() - 1; node >= 0; --node) {
      std::optional<Step> step = selection.is_free(node) ? selector(selection, node) : std::nullopt;
      if (!step) continue;
      for (const int taken : step->nodes) selection.take(taken);
      const int last = *std::max_element(step->nodes.begin(), step->nodes.end());
      steps[last] = std::move(*step);
    }
  };
  for (const Selector selector : kSelectors) offer_all(selector);
  std::erase_if(steps, [](const Step& step) { return step.nodes.empty(); });
  return steps;
}

}  // namespace assay::cpu
