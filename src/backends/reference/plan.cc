#include "backends/reference/plan.h"

#include <unordered_map>

#include "base/fail.h"
#include "graph/dataflow.h"
#include "ops/bounds.h"
#include "ops/validate.h"

namespace assay::reference {
namespace {

using graph::Graph;
using graph::ValueId;
using ops::Operand;
using runtime::Plan;
using runtime::Resources;
using runtime::Runner;
using runtime::StepSummary;

// The tensors of one call of a subgraph.
class Frame {
 public:
  Frame(const Graph& graph, ops::Precision precision) : graph_(graph), precision_(precision) {}

  Operand operand(ValueId id) {
    const graph::Value& value = graph_.values[id];
    const Operand constant(value.type, value.data.data());
    if (value.is_constant() && precision_ == ops::Precision::kDeclared) return constant;
    const auto [entry, is_new] =
        memory_.try_emplace(id, ops::storage_bytes(value.type, precision_));
    const Operand operand(value.type, entry->second.data(), precision_);
    if (is_new && value.is_constant()) operand.assign(constant);
    return operand;
  }

  std::vector<Operand> operands(std::span<const ValueId> ids) {
    std::vector<Operand> operands;
    for (const ValueId id : ids) operands.push_back(operand(id));
    return operands;
  }

  void release(ValueId id) { memory_.erase(id); }

 private:
  const Graph& graph_;
  ops::Precision precision_;
  std::unordered_map<ValueId, std::vector<std::byte>> memory_;
};

class ReferenceRunner : public Runner {
 public:
  ReferenceRunner(const Plan& plan, Floats floats, const Resources& resources)
      : Runner(resources), plan_(plan), floats_(floats) {
    for (const graph::Subgraph& subgraph : plan.graph().subgraphs)
      dataflows_.emplace_back(subgraph);
  }

  void call(int index, std::span<const Operand> inputs, std::span<const Operand> outputs) override {
    const graph::Subgraph& subgraph = plan_.graph().subgraphs[index];
    const graph::Dataflow& dataflow = dataflows_[index];
    Frame frame(plan_.graph(), plan_.precision());
    for (size_t i = 0; i < inputs.size(); ++i) frame.operand(subgraph.inputs[i]).assign(inputs[i]);
    for_each_step(index, subgraph.nodes.size(), [&](size_t step) {
      const graph::Node& node = subgraph.nodes[step];
      run_node(node, frame);
      for (const ValueId id : node.inputs) {
        const bool is_last_use = std::cmp_equal(dataflow.readers(id).back(), step);
        if (is_last_use && !dataflow.is_output(id)) frame.release(id);
      }
    });
    for (size_t i = 0; i < outputs.size(); ++i)
      outputs[i].assign(frame.operand(subgraph.outputs[i]));
  }

 private:
  void run_node(const graph::Node& node, Frame& frame) {
    const Graph& graph = plan_.graph();
    const std::vector<Operand> inputs = frame.operands(node.inputs);
    const std::vector<Operand> outputs = frame.operands(node.outputs);
    std::vector<std::byte> scratch(ops::scratch_bytes(graph, node));
    try {
      ops::run_reference({graph, node, inputs, outputs, this, scratch.data()}, floats_);
    } catch (const Error&) {
      rethrow_in(describe(graph, node));
    }
  }

  const Plan& plan_;
  Floats floats_;
  std::vector<graph::Dataflow> dataflows_;
};

class ReferencePlan : public Plan {
 public:
  ReferencePlan(Graph graph, Floats floats) : Plan(std::move(graph)), floats_(floats) {}

  ops::Precision precision() const override { return runtime::precision_of(floats_); }

  std::vector<StepSummary> steps() const override {
    std::vector<StepSummary> steps;
    steps.reserve(graph().main().nodes.size());
    for (int node = 0; node < std::ssize(graph().main().nodes); ++node) {
      steps.push_back({std::string(runtime::kReferenceKernel), {node}});
    }
    return steps;
  }

  std::unique_ptr<Runner> make_runner(const Resources& resources) const override {
    return std::make_unique<ReferenceRunner>(*this, floats_, resources);
  }

 private:
  Floats floats_;
};

}  // namespace

std::unique_ptr<Plan> plan(Graph graph, Floats floats) {
  return std::make_unique<ReferencePlan>(std::move(graph), floats);
}

}  // namespace assay::reference
