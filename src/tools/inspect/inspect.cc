#include "tools/inspect/inspect.h"

#include "api/model_state.h"
#include "api/ports.h"
#include "api/prepare.h"
#include "base/fail.h"
#include "formats/read.h"
#include "ops/operator.h"

namespace assay::tools {
namespace {

void note_needs(const ops::Findings& findings, Inspection& inspection) {
  if (findings.needs.contains(ops::kExtra)) return;
  inspection.tosa_version = findings.needs.contains("1.1") ? "1.1" : "1.0";
  for (const std::string& need : findings.needs) {
    if (need.starts_with("PRO-")) inspection.profiles.push_back(need);
    if (need.starts_with("EXT-")) inspection.extensions.push_back(need);
  }
}

}  // namespace

Inspection inspect_model(const ModelFile& file, const Options& options) {
  std::optional<std::string> refusal;
  bool is_outline = false;
  graph::Graph graph = in_context(file.path, [&] {
    const formats::ParsedModel parsed(file.bytes, options);
    std::optional<graph::Graph> outline = parsed.outline();
    if (!outline) return parsed.lower(options);
    try {
      graph::Graph lowered = parsed.lower(options);
      if (!lowered.is_question) return lowered;
      outline->warnings = lowered.warnings;
      outline->warnings.push_back(describe(lowered.layers.back()) +
                                  ": its size depends on values, so each run works it out");
    } catch (const UnsupportedError& error) {
      refusal = error.what();
    } catch (const GraphError& error) {
      if (!api::has_open_inputs(*outline)) throw;
      outline->warnings.push_back(
          fmt::format("it does not run with its unknown dimensions as 1: {}", error.what()));
    }
    is_outline = true;
    return std::move(*outline);
  });
  Inspection inspection{
      .format = graph.format,
      .version = graph.version,
      .inputs = api::ports_of(graph, graph.main().inputs, api::Shapes::kDeclared),
      .outputs = api::ports_of(graph, graph.main().outputs, api::Shapes::kDeclared),
      .variables = graph.variables.size(),
      .warnings = graph.warnings};
  inspection.layers = describe_layers(graph);
  for (const graph::Layer& layer : graph.layers) ++inspection.operators[layer.op];
  inspection.signatures = graph.signatures;
  if (graph.signatures.size() > 1 && options.signature.empty())
    inspection.warnings.push_back(fmt::format(
        "it has {} signatures, and {} runs unless --signature chooses one", graph.signatures.size(),
        graph.format == "MLIR" ? "main" : "its first subgraph"));
  if (refusal) {
    inspection.outcome = cases::Outcome::kRefused;
    inspection.message = *refusal;
  }
  if (is_outline) return inspection;
  try {
    note_needs(api::check(graph, options), inspection);
    if (!api::has_open_inputs(graph)) take_checked_shapes(graph, inspection.layers);
  } catch (const Error& error) {
    inspection.outcome = cases::outcome_of(error);
    inspection.message = error.what();
  }
  return inspection;
}

}  // namespace assay::tools
