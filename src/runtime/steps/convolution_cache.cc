#include "runtime/steps/convolution_cache.h"

#include <unordered_set>
#include <utility>

namespace assay::runtime {

ConvolutionCache::ConvolutionCache(const graph::Graph& graph, const graph::Subgraph& subgraph) {
  std::unordered_set<const void*> seen;
  for (const graph::Node& node : subgraph.nodes) {
    const void* weights =
        node.inputs.size() > 1 ? graph.values[node.inputs[1]].data.data() : nullptr;
    if (weights != nullptr && !seen.insert(weights).second) entries_.try_emplace(weights);
  }
}

std::shared_ptr<const kernels::Kernel> ConvolutionCache::get(const std::string& op,
                                                             kernels::Convolution problem,
                                                             Make make) {
  const auto found = entries_.find(problem.weights);
  if (found == entries_.end()) return make(std::move(problem));
  Entry& entry = found->second;
  if (entry.op != op || entry.problem != problem) entry = {op, problem, make(problem)};
  return entry.kernel;
}

}  // namespace assay::runtime
