#include "api/prepare.h"

#include "assay/version.h"
#include "base/fail.h"
#include "ops/validate.h"
#include "passes/passes.h"

namespace assay::api {

ops::Findings check(graph::Graph& graph, const Options& options) {
  ops::Findings findings = ops::validate(graph, options.level, options.limits);
  if (!findings.unpredictable.empty()) fail<UnpredictableError>("{}", findings.unpredictable);
  return findings;
}

std::unique_ptr<runtime::Plan> plan(graph::Graph graph, const Options& options) {
  if (options.engine == Engine::kReference || options.floats != Floats::kRounded) {
    return runtime::plan_reference(std::move(graph), options.floats);
  }
  target();  // Applies ASSAY_TARGET before any kernel is made.
  passes::optimize(graph);
  if (std::optional<passes::OneImage> one = passes::take_one_image(graph)) {
    return runtime::plan_batch(std::move(graph), std::move(one->graph), one->images,
                               options.threads);
  }
  return runtime::plan_fast(std::move(graph), options.threads);
}

}  // namespace assay::api
