#include "runtime/steps/step.h"

#include <algorithm>

#include "runtime/steps/convolution_cache.h"
#include "runtime/steps/selectors.h"

namespace assay::runtime {

using graph::kNone;

int Selection::fusable_reader(graph::ValueId value, std::string_view op) const {
  const int reader = dataflow_.sole_reader(value);
  return is_free(reader) && node(reader).op == op ? reader : kNone;
}

int Selection::fusable_producer(graph::ValueId value, std::string_view op) const {
  const int producer = dataflow_.sole_reader(value) == kNone ? kNone : dataflow_.producer(value);
  return is_free(producer) && node(producer).op == op ? producer : kNone;
}

std::optional<Step> Selection::step_on_first_input(int node,
                                                   std::unique_ptr<kernels::Kernel> kernel) const {
  if (!kernel) return std::nullopt;
  const graph::Node& only = subgraph_.nodes[node];
  return Step{{node}, {only.inputs[0]}, only.outputs, std::move(kernel)};
}

std::vector<Step> select_steps(const graph::Graph& graph, const graph::Subgraph& subgraph,
                               int threads) {
  ConvolutionCache convolutions(graph, subgraph);
  Selection selection(graph, subgraph, threads, convolutions);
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

}  // namespace assay::runtime
