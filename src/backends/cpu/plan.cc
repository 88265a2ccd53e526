#include "backends/cpu/plan.h"

#include <utility>

#include "backends/cpu/runner.h"
#include "fusion/regroup.h"
#include "passes/passes.h"

namespace assay::cpu {
namespace {

class FastPlan : public runtime::Plan {
 public:
  FastPlan(graph::Graph checked, int threads)
      : Plan(std::move(checked)), schedule_(graph(), threads) {
    leave_store();
  }

  size_t arena_bytes() const override { return schedule_.arena_bytes(); }
  size_t scratch_bytes() const override { return schedule_.scratch_bytes(); }

  std::vector<runtime::StepSummary> steps() const override {
    std::vector<runtime::StepSummary> steps;
    for (const Step& step : schedule_.steps(0)) {
      std::string name(runtime::kReferenceKernel);
      if (step.kernel) {
        name = (graph().main().nodes[step.nodes[0]].is_checked ? "checked_" : "") +
               step.kernel->name();
      }
      steps.push_back({std::move(name), step.nodes});
    }
    return steps;
  }

  std::unique_ptr<runtime::Runner> make_runner(const runtime::Resources& resources) const override {
    return cpu::make_runner(graph(), schedule_, resources);
  }

 private:
  Schedule schedule_;
};

}  // namespace

std::unique_ptr<runtime::Plan> plan(graph::Graph graph, int threads) {
  passes::optimize(graph);
  fusion::regroup_convolutions(graph);
  std::optional<passes::OneImage> one = passes::take_one_image(graph);
  if (!one) return std::make_unique<FastPlan>(std::move(graph), threads);
  return runtime::plan_batch(std::move(graph), one->images, threads, [&](int of_image) {
    return std::make_unique<FastPlan>(std::move(one->graph), of_image);
  });
}

}  // namespace assay::cpu
