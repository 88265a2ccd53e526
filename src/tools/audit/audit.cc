#include "tools/audit/audit.h"

#include <algorithm>

#include "api/model_state.h"
#include "api/ports.h"
#include "api/prepare.h"
#include "base/arithmetics.h"
#include "base/fail.h"
#include "base/file.h"
#include "formats/read.h"
#include "formats/tensors/npy.h"
#include "tools/audit/costs.h"
#include "tools/audit/noise.h"
#include "tools/audit/overflow.h"
#include "tools/audit/usage.h"

namespace assay::tools {
namespace {

void audit_graph(const AuditRequest& request, const Subject* subject, AuditResult& result) {
  Options options = request.options;
  options.strict = true;
  graph::Graph graph = subject != nullptr ? read_graph(*subject, options)
                                          : formats::read_model(request.model.bytes, options);
  api::check(graph, options);
  if (!graph.tosa_rules) result.arithmetic = name_of(options.arithmetic);
  for (const graph::Layer& layer : graph.layers)
    result.layers.push_back({{api::info_of(layer), layer.subgraph}});
  for (const auto& [layer, message] : graph.faults)
    result.findings.push_back({AuditFinding::kDeviceFault, layer, message});
  add_costs(graph, result);
  add_overflows(std::move(graph), options, result);
}

void audit_with_data(const AuditRequest& request, FunctionRef<void(int64_t, int64_t)> on_progress,
                     AuditResult& result) {
  const ModelFile& file = request.model;
  Subject subject{file, api::model_of(file.path, file.bytes, request.options)};
  const DataSet data(subject.model, request.data, request.quantize || request.original);
  subject.runs = {in_context("sample 0", [&] { return data.sample(0); })};
  Trace trace(subject, request.options);
  in_context(file.path, [&] { audit_graph(request, &subject, result); });

  UsageMeter usage(trace);
  std::optional<NoiseMeter> noise;
  if (request.original) noise.emplace(trace, *request.original, data.reals(0));
  for (int64_t index = 0; index < data.size(); ++index) {
    on_progress(index, data.size());
    in_context(fmt::format("sample {}", index), [&] {
      trace.run_anew(data.sample(index));
      usage.add();
      if (noise) noise->add(data.reals(index));
    });
  }
  on_progress(data.size(), data.size());
  result.samples = data.size();
  if (noise) noise->report(result);
  usage.report(result);
}

void write_inputs(const std::string& folder, AuditResult& result) {
  Files files;
  for (AuditFinding& finding : result.findings) {
    for (size_t i = 0; i < finding.inputs.size(); ++i) {
      const std::string name =
          fmt::format("layer_{}_input_{}.npy", result.layers[finding.position].layer.index, i);
      files.emplace_back(name, formats::write_npy(finding.inputs[i]));
      finding.files.push_back(fmt::format("{}/{}", folder, name));
    }
  }
  if (!files.empty()) write_folder(folder, files);
}

}  // namespace

AuditResult audit(const AuditRequest& request, FunctionRef<void(int64_t, int64_t)> on_progress) {
  if (request.original && request.data.empty())
    fail<InputError>("comparing with a float model needs data: a .npy of samples for each input");
  AuditResult result{request.model.path};
  if (request.data.empty()) {
    in_context(request.model.path, [&] { audit_graph(request, nullptr, result); });
  } else {
    audit_with_data(request, on_progress, result);
  }
  if (!request.folder.empty()) write_inputs(request.folder, result);
  return result;
}

}  // namespace assay::tools
