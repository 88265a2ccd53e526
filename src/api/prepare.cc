#include "api/prepare.h"

#include "assay/version.h"
#include "backends/cpu/plan.h"
#include "backends/reference/plan.h"
#include "base/fail.h"
#include "ops/validate.h"

namespace assay::api {

ops::Findings check(graph::Graph& graph, const Options& options) {
  ops::Findings findings = ops::validate(graph, options.level, options.limits);
  if (!findings.unpredictable.empty()) fail<UnpredictableError>("{}", findings.unpredictable);
  return findings;
}

std::unique_ptr<runtime::Plan> plan(graph::Graph graph, const Options& options) {
  graph.is_strict = options.strict;
  if (options.engine == Engine::kReference || options.floats != Floats::kRounded) {
    return reference::plan(std::move(graph), options.floats);
  }
  // Applies ASSAY_TARGET before any kernel is made. Asking the CPU is slow in a virtual machine.
  [[maybe_unused]] static const std::string first_target = target();
  return cpu::plan(std::move(graph), options.threads);
}

}  // namespace assay::api
