#include "backends/cpu/runner.h"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <unordered_map>

#include "backends/cpu/screen.h"
#include "base/fail.h"
#include "base/interrupt.h"
#include "kernels/prefetch.h"
#include "ops/operator.h"

namespace assay::cpu {
namespace {

using graph::Graph;
using graph::ValueId;
using ops::Operand;

static_assert(HWY_ALIGNMENT % kAlignment == 0);

constexpr size_t kLeastBytesOfLongStep = 4096;

// A step with the addresses of its operands, in the form that its kernel or its loop takes. That of
// a checked node may have both.
struct BoundStep {
  const kernels::Kernel* kernel = nullptr;
  std::vector<const void*> kernel_inputs;
  std::vector<void*> kernel_outputs;
  std::span<const int> updated_variables;  // The last of those outputs.
  size_t lines_of_next = 0;                // How many of the subgraph's `lines` to prefetch first.

  bool is_brief = false;        // So that looking for an interrupt would cost a good part of it.
  std::optional<int> variable;  // That the node reads or writes.
  const graph::Node* node = nullptr;
  void (*loop)(const ops::Call&) = nullptr;
  std::vector<Operand> loop_inputs;
  std::vector<Operand> loop_outputs;
};

// An input or output of a subgraph. Where only kernels touch it, they can use the caller's memory.
struct Port {
  Operand own;
  bool borrows = false;
  // Where kernels keep an address in it, and how far into it that is.
  std::vector<std::pair<const void**, size_t>> readers;
  std::vector<std::pair<void**, size_t>> writers;

  // Points the kernels at `outside` if they can use it, and returns whether they do.
  bool borrow(const Operand& outside) const {
    if (!borrows) return false;
    const bool usable = reinterpret_cast<uintptr_t>(outside.data()) % size_of(own.dtype()) == 0;
    std::byte* data = usable ? outside.data() : own.data();
    for (const auto& [reader, offset] : readers) *reader = data + offset;
    for (const auto& [writer, offset] : writers) *writer = data + offset;
    return usable;
  }
};

struct BoundSubgraph {
  std::vector<Port> inputs;
  std::vector<BoundStep> steps;
  std::vector<Port> outputs;
  kernels::CacheLines lines;  // Empty unless the weights stream.
};

class FastRunner : public runtime::Runner {
 public:
  FastRunner(const Graph& graph, const Schedule& schedule, const runtime::Resources& resources)
      : Runner(resources),
        graph_(graph),
        schedule_(schedule),
        arena_(hwy::AllocateAligned<std::byte>(schedule.arena_bytes() + 1)) {
    if (!arena_) fail<LimitError>("out of memory for {} bytes of tensors", schedule.arena_bytes());
    if (schedule.in_variables().empty()) bind_all();  // Else it waits until they have memory.
  }

  void call(int index, std::span<const Operand> inputs, std::span<const Operand> outputs) override {
    if (subgraphs_.empty() || (index == 0 && have_variables_moved())) bind_all();
    const BoundSubgraph& subgraph = subgraphs_[index];
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (!subgraph.inputs[i].borrow(inputs[i])) subgraph.inputs[i].own.assign(inputs[i]);
    }
    for (size_t i = 0; i < outputs.size(); ++i) subgraph.outputs[i].borrow(outputs[i]);
    run_steps(index);
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (!subgraph.outputs[i].borrow(outputs[i])) outputs[i].assign(subgraph.outputs[i].own);
    }
  }

 private:
  void* address(ValueId value) const { return schedule_.address(value, arena_.get(), variables()); }

  void bind_all() {
    std::vector<BoundSubgraph> subgraphs;
    for (size_t index = 0; index < graph_.subgraphs.size(); ++index) {
      const graph::Subgraph& subgraph = graph_.subgraphs[index];
      subgraphs.push_back({ports(subgraph.inputs), {}, ports(subgraph.outputs)});
      for (const Step& step : schedule_.steps(index)) {
        subgraphs.back().steps.push_back(bind(subgraph, step));
      }
      if (streams_weights_) plan_prefetches(schedule_.steps(index), subgraphs.back());
    }
    // Only the main one: a loop's body may be given the same memory to read and to write.
    connect_ports(graph_.main(), schedule_.steps(0), subgraphs[0]);
    std::vector<std::pair<int, const std::byte*>> memories;
    for (const auto& [value, variable] : schedule_.in_variables()) {
      memories.emplace_back(variable, variables().memory(variable));
    }
    subgraphs_ = std::move(subgraphs);
    variable_memories_ = std::move(memories);
  }

  // Another plan of the session may have given them other types since the last run.
  bool have_variables_moved() const {
    return std::ranges::any_of(variable_memories_, [&](const auto& bound) {
      return variables().memory(bound.first) != bound.second;
    });
  }

  std::vector<Operand> operands(const std::vector<ValueId>& values) const {
    std::vector<Operand> operands;
    operands.reserve(values.size());
    for (const ValueId id : values) operands.emplace_back(graph_.values[id].type, address(id));
    return operands;
  }

  std::vector<Port> ports(const std::vector<ValueId>& values) const {
    std::vector<Port> ports;
    for (const Operand& operand : operands(values)) ports.push_back({operand});
    return ports;
  }

  void connect_ports(const graph::Subgraph& subgraph, const std::vector<Step>& steps,
                     BoundSubgraph& bound) const {
    std::unordered_map<ValueId, Port*> by_owner;
    const auto enter = [&](ValueId value, Port& port) {
      const ValueId owner = schedule_.owner(value);
      // Memory that is behind two ports, or only partly behind one, stays in the arena.
      const auto [entry, is_new] = by_owner.try_emplace(owner, &port);
      entry->second->borrows = is_new && !graph_.values[owner].is_constant() &&
                               !schedule_.in_variables().contains(owner) && port.own.size() > 0 &&
                               port.own.size() == graph_.values[owner].type.size();
    };
    for (size_t i = 0; i < bound.inputs.size(); ++i) enter(subgraph.inputs[i], bound.inputs[i]);
    for (size_t i = 0; i < bound.outputs.size(); ++i) enter(subgraph.outputs[i], bound.outputs[i]);

    for (size_t index = 0; index < steps.size(); ++index) {
      const auto connect = [&](const std::vector<ValueId>& values, auto& addresses, auto uses) {
        for (size_t i = 0; i < values.size(); ++i) {
          const auto entry = by_owner.find(schedule_.owner(values[i]));
          if (entry == by_owner.end()) continue;
          if (bound.steps[index].loop == nullptr) {
            (entry->second->*uses).emplace_back(&addresses[i], schedule_.view_offset(values[i]));
          } else {
            entry->second->borrows = false;
          }
        }
      };
      connect(steps[index].inputs, bound.steps[index].kernel_inputs, &Port::readers);
      connect(steps[index].outputs, bound.steps[index].kernel_outputs, &Port::writers);
    }
  }

  BoundStep bind(const graph::Subgraph& subgraph, const Step& step) const {
    const graph::Node& node = subgraph.nodes[step.nodes[0]];
    BoundStep bound{
        .kernel = step.kernel.get(), .updated_variables = step.variables, .node = &node};
    if (!step.kernel || node.is_checked) {
      bound.loop = ops::operator_of(node.op).run;
      bound.loop_inputs = operands(node.inputs);
      bound.loop_outputs = operands(node.outputs);
    }
    if (step.kernel) {
      bound.is_brief = graph_.values[step.outputs[0]].type.bytes() < kLeastBytesOfLongStep;
      for (const ValueId id : step.inputs) bound.kernel_inputs.push_back(address(id));
      for (const ValueId id : step.outputs) bound.kernel_outputs.push_back(address(id));
      bound.kernel_outputs.resize(step.outputs.size() + step.variables.size());
    } else if (node.op == Op::kVariableRead || node.op == Op::kVariableWrite) {
      bound.is_brief = true;
      bound.variable = node.attributes.get(attr::kVariable);
    }
    return bound;
  }

  void run_steps(int subgraph) {
    std::vector<BoundStep>& steps = subgraphs_[subgraph].steps;
    if (!seconds().empty()) {
      return for_each_step(subgraph, steps.size(), [&](size_t step) { run_step(steps[step]); });
    }
    poll_interrupt();
    auto line = subgraphs_[subgraph].lines.list().begin();
    for (BoundStep& step : steps) {
      if (!step.is_brief) poll_interrupt();
      for (size_t i = 0; i < step.lines_of_next; ++i) kernels::prefetch_line(*line++);
      run_step(step);
    }
  }

  // Each step would else wait for its own parameters, which the weights have pushed out of the
  // caches.
  void plan_prefetches(const std::vector<Step>& steps, BoundSubgraph& bound) const {
    kernels::CacheLines& lines = bound.lines;
    for (size_t i = 1; i < steps.size(); ++i) {
      const size_t before = lines.list().size();
      const BoundStep& step = bound.steps[i];
      lines.add(&step, sizeof(step));
      lines.add_arrays(step.kernel_inputs, step.kernel_outputs);
      if (step.kernel != nullptr) step.kernel->list_parameters(lines);
      for (const ValueId input : steps[i].inputs) {
        const graph::Value& value = graph_.values[input];
        if (value.is_constant()) lines.add_arrays(std::span(value.data.data(), value.data.size()));
      }
      bound.steps[i - 1].lines_of_next = lines.list().size() - before;
    }
  }

  void run_step(BoundStep& step) {
    // The loop of a checked node says which REQUIRE fails, or else gives the same result.
    if (step.kernel != nullptr &&
        (step.loop == nullptr || meets_requires({graph_, *step.node, step.loop_inputs}))) {
      std::ranges::transform(step.updated_variables,
                             step.kernel_outputs.end() - std::ssize(step.updated_variables),
                             [&](int variable) { return variables().memory(variable); });
      return step.kernel->run({step.kernel_inputs, step.kernel_outputs, arena_.get(), workers()});
    }
    if (step.variable) {
      if (step.loop_outputs.empty()) return write_variable(*step.variable, step.loop_inputs[0]);
      if (read_variable(*step.variable, step.loop_outputs[0]))
        return;  // Else the loop says why not.
    }
    try {
      step.loop({graph_, *step.node, step.loop_inputs, step.loop_outputs, this, arena_.get()});
    } catch (const Error&) {
      rethrow_in(describe(graph_, *step.node));
    }
  }

  const Graph& graph_;
  const Schedule& schedule_;
  hwy::AlignedFreeUniquePtr<std::byte[]> arena_;
  bool streams_weights_ = count_constant_bytes(graph_) > kernels::kMostCachedWeightBytes;
  std::vector<BoundSubgraph> subgraphs_;
  std::vector<std::pair<int, const std::byte*>> variable_memories_;  // As they were bound.
};

}  // namespace

std::unique_ptr<runtime::Runner> make_runner(const Graph& graph, const Schedule& schedule,
                                             const runtime::Resources& resources) {
  return std::make_unique<FastRunner>(graph, schedule, resources);
}

}  // namespace assay::cpu
