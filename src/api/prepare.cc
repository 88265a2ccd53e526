#include "api/prepare.h"

#include <algorithm>
#include "assay/version.h"
#include "backends/cpu/plan.h"
#include "backends/reference/plan.h"
#include "base/fail.h"
#include "base/memory.h"
#include "ops/validate.h"

namespace assay::api {
namespace {

// The most that the file's own tensors take at one time. An engine needs more than this.
double peak_bytes(const graph::Graph& graph) {
  const graph::Subgraph& main = graph.main();
  const auto bytes_of = [&](graph::ValueId id) {
    const graph::Value& value = graph.values[id];
    return value.origin && !value.is_constant() ? static_cast<double>(value.type.bytes()) : 0;
  };
  std::vector<int> readers(graph.values.size());
  for (const graph::Node& node : main.nodes) {
    for (const graph::ValueId id : node.inputs) ++readers[id];
  }
  double held = 0;
  for (const graph::ValueId id : main.outputs) ++readers[id];
  for (const graph::ValueId id : main.inputs) {
    ++readers[id];
    held += bytes_of(id);
  }
  double peak = held;
  for (const graph::Node& node : main.nodes) {
    for (const graph::ValueId id : node.outputs) held += readers[id] > 0 ? bytes_of(id) : 0;
    peak = std::max(peak, held);
    for (const graph::ValueId id : node.inputs) held -= --readers[id] == 0 ? bytes_of(id) : 0;
  }
  return peak;
}

void check_memory(const graph::Graph& graph, const Limits& limits) {
  // Asking the system takes longer than loading a small model.
  constexpr double kAlwaysAvailable = 64 << 20;
  const double needed = peak_bytes(graph);
  if (limits.run_bytes == 0 && needed < kAlwaysAvailable) return;
  const int64_t limit = limits.run_bytes == 0 ? available_memory() : limits.run_bytes;
  if (needed <= static_cast<double>(limit)) return;
  fail<LimitError>("a run holds {:.0f} bytes of tensors at once, which exceeds the limit of {}{}",
                   needed, limit, limits.run_bytes == 0 ? ", the memory available" : " on a run");
}

}  // namespace

ops::Findings check(graph::Graph& graph, const Options& options) {
  if (graph.is_question) {
    fail<UnsupportedError>(
        "{}: a size depends on the values of {}, so the model has no fixed graph",
        describe(graph.layers.back()), describe(graph.values[graph.main().outputs[0]]));
  }
  ops::Findings findings = ops::validate(graph, options.level, options.limits);
  if (!findings.unpredictable.empty()) fail<UnpredictableError>("{}", findings.unpredictable);
  return findings;
}

std::unique_ptr<runtime::Plan> plan(graph::Graph graph, const Options& options) {
  check_memory(graph, options.limits);
  graph.is_strict = options.strict;
  if (options.engine == Engine::kReference || options.floats != Floats::kRounded) {
    return reference::plan(std::move(graph), options.floats);
  }
  // Applies ASSAY_TARGET before any kernel is made. Asking the CPU is slow in a virtual machine.
  [[maybe_unused]] static const std::string first_target = target();
  return cpu::plan(std::move(graph), options.threads);
}

}  // namespace assay::api
