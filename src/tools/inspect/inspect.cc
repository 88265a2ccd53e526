#include "tools/inspect/inspect.h"

#include "api/ports.h"
#include "api/prepare.h"
#include "base/fail.h"
#include "formats/read.h"
#include "ops/operator.h"
#include "tools/model_file.h"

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

Inspection inspect_model(const std::string& path, const Options& options) {
  const ModelFile file = open_model_file(path, options.limits);
  graph::Graph graph =
      in_context(file.path, [&] { return formats::read_model(file.bytes, options); });
  Inspection inspection{
      .format = graph.format,
      .version = graph.version,
      .inputs = api::ports_of(graph, graph.main().inputs, api::Shapes::kDeclared),
      .outputs = api::ports_of(graph, graph.main().outputs, api::Shapes::kDeclared),
      .variables = graph.variables.size(),
      .warnings = graph.warnings};
  for (const graph::Layer& layer : graph.layers) {
    inspection.layers.push_back(api::info_of(layer));
    ++inspection.operators[layer.op];
  }
  try {
    note_needs(api::check(graph, options), inspection);
  } catch (const Error& error) {
    inspection.outcome = cases::outcome_of(error);
    inspection.message = error.what();
  }
  return inspection;
}

}  // namespace assay::tools
