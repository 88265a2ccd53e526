#include "runtime/schedule.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "base/sizes.h"
#include "ops/validate.h"
#include "runtime/arena.h"

namespace assay::runtime {

using graph::ValueId;

Schedule::Schedule(const graph::Graph& graph, int threads)
    : graph_(graph), owners_(graph.values.size()), offsets_(graph.values.size()) {
  std::iota(owners_.begin(), owners_.end(), 0);
  size_t scratch = 0;
  for (const graph::Subgraph& subgraph : graph.subgraphs) {
    drop_views(subgraph, steps_.emplace_back(select_steps(graph, subgraph, threads)));
    for (const Step& step : steps_.back()) {
      scratch =
          std::max(scratch, step.kernel ? step.kernel->scratch_bytes()
                                        : ops::scratch_bytes(graph, subgraph.nodes[step.nodes[0]]));
    }
  }
  arena_bytes_ = scratch_bytes_ = round_up(static_cast<int64_t>(scratch), kernels::kAlignment);
  // No subgraph is ever running twice at once, so each can have a part of the arena to itself.
  for (size_t i = 0; i < steps_.size(); ++i) place_tensors(graph.subgraphs[i], steps_[i]);
}

void* Schedule::address(ValueId value, std::byte* arena) const {
  const graph::Value& owner = graph_.values[owners_[value]];
  return owner.is_constant() ? const_cast<std::byte*>(owner.data.data())
                             : arena + offsets_[owners_[value]];
}

// RESHAPE and IDENTITY leave the bytes as they are, so their output shares the input's memory.
void Schedule::drop_views(const graph::Subgraph& subgraph, std::vector<Step>& steps) {
  const auto is_view = [&](const Step& step) {
    const std::string& op = subgraph.nodes[step.nodes[0]].op;
    return !step.kernel && (op == "RESHAPE" || op == "IDENTITY");
  };
  for (const Step& step : steps) {
    if (is_view(step)) owners_[step.outputs[0]] = owners_[step.inputs[0]];
  }
  std::erase_if(steps, is_view);
}

void Schedule::place_tensors(const graph::Subgraph& subgraph, const std::vector<Step>& steps) {
  std::vector<Lifetime> lifetimes;
  std::unordered_map<ValueId, size_t> buffers;
  const auto use = [&](const std::vector<ValueId>& values, int time) {
    for (const ValueId value : values) {
      const graph::Value& owner = graph_.values[owners_[value]];
      if (owner.is_constant()) continue;
      const auto [entry, is_new] = buffers.try_emplace(owners_[value], lifetimes.size());
      if (is_new) lifetimes.push_back({owner.type.bytes(), time});
      lifetimes[entry->second].last = time;
    }
  };
  use(subgraph.inputs, 0);
  int time = 0;
  for (const Step& step : steps) {
    use(step.inputs, time);
    use(step.outputs, time++);
  }
  use(subgraph.outputs, time);

  const ArenaLayout layout = lay_out(lifetimes);
  for (const auto& [value, buffer] : buffers)
    offsets_[value] = arena_bytes_ + layout.offsets[buffer];
  arena_bytes_ += layout.bytes;
}

}  // namespace assay::runtime
