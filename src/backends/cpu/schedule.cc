#include "backends/cpu/schedule.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "backends/cpu/variable_uses.h"
#include "base/sizes.h"
#include "ops/validate.h"
#include "runtime/arena.h"

namespace assay::cpu {

using graph::ValueId;
using runtime::Lifetime;

Schedule::Schedule(const graph::Graph& graph, int threads)
    : graph_(graph),
      owners_(graph.values.size()),
      view_offsets_(graph.values.size()),
      offsets_(graph.values.size()) {
  std::iota(owners_.begin(), owners_.end(), 0);
  size_t scratch = 0;
  for (const graph::Subgraph& subgraph : graph.subgraphs) {
    drop_views(steps_.emplace_back(select_steps(graph, subgraph, threads)));
    for (const Step& step : steps_.back()) {
      const graph::Node& node = subgraph.nodes[step.nodes[0]];
      if (step.kernel) scratch = std::max(scratch, step.kernel->scratch_bytes());
      if (!step.kernel || node.is_checked)
        scratch = std::max(scratch, ops::scratch_bytes(graph, node));
    }
  }
  share_variables();
  arena_bytes_ = scratch_bytes_ = round_up(static_cast<int64_t>(scratch), kAlignment);
  // No subgraph is ever running twice at once, so each can have a part of the arena to itself.
  for (size_t i = 0; i < steps_.size(); ++i) place_tensors(graph.subgraphs[i], steps_[i]);
}

void* Schedule::address(ValueId value, std::byte* arena, runtime::Variables& variables) const {
  if (const auto found = in_variables_.find(owners_[value]); found != in_variables_.end()) {
    return variables.memory(found->second) + view_offsets_[value];
  }
  const graph::Value& owner = graph_.values[owners_[value]];
  std::byte* start = owner.is_constant() ? const_cast<std::byte*>(owner.data.data())
                                         : arena + offsets_[owners_[value]];
  return start + view_offsets_[value];
}

void Schedule::drop_views(std::vector<Step>& steps) {
  for (const Step& step : steps) {
    if (!step.view_offset) continue;
    owners_[step.outputs[0]] = owners_[step.inputs[0]];
    view_offsets_[step.outputs[0]] = view_offsets_[step.inputs[0]] + *step.view_offset;
  }
  std::erase_if(steps, [](const Step& step) { return step.view_offset.has_value(); });
}

void Schedule::share_variables() {
  std::vector<Step>& steps = steps_[0];
  for (const SharedVariable& shared : find_shared_variables(graph_, steps, owners_)) {
    in_variables_[steps[shared.read].outputs[0]] = shared.variable;
    steps[shared.read].nodes.clear();
    if (!shared.update_and_write) continue;
    const auto [update, write] = *shared.update_and_write;
    in_variables_[steps[update].outputs[0]] = shared.variable;
    steps[write].nodes.clear();
  }
  std::erase_if(steps, [](const Step& step) { return step.nodes.empty(); });
}

void Schedule::place_tensors(const graph::Subgraph& subgraph, const std::vector<Step>& steps) {
  std::vector<Lifetime> lifetimes;
  std::unordered_map<ValueId, size_t> buffers;
  const auto use = [&](const std::vector<ValueId>& values, int time) {
    for (const ValueId value : values) {
      const graph::Value& owner = graph_.values[owners_[value]];
      if (owner.is_constant() || in_variables_.contains(owners_[value])) continue;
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

  const runtime::ArenaLayout layout = runtime::lay_out(lifetimes);
  for (const auto& [value, buffer] : buffers)
    offsets_[value] = arena_bytes_ + layout.offsets[buffer];
  arena_bytes_ += layout.bytes;
}

}  // namespace assay::cpu
