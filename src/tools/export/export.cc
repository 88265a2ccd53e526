#include "tools/export/export.h"

#include "api/model_state.h"
#include "base/fail.h"
#include "base/parse.h"
#include "base/text.h"
#include "tools/export/cases.h"

namespace assay::tools {
namespace {

// Its position in Graph::layers.
int find_layer(const Trace& trace, const std::string& name) {
  const std::vector<graph::Layer>& layers = trace.graph().layers;
  const std::optional<int> index = number_in<int>(name);
  std::vector<int> found;
  for (const int layer : trace.cutter().layers()) {
    if (index ? layers[layer].index == *index : layers[layer].name == name) found.push_back(layer);
  }
  if (found.size() == 1) return found[0];
  if (found.size() > 1) fail<InputError>("several layers are named {}; give an index", quote(name));
  fail<InputError>("there is no layer {} with an output; `assay inspect --json` lists the layers",
                   quote(name));
}

// Outputs that come from an overflow are no golden vectors.
void expect_no_overflow(const Subject& subject, Options options) {
  options.strict = true;
  Session session = api::model_of(subject.file.path, subject.file.bytes, options).session();
  for (const std::vector<Tensor>& inputs : subject.runs) session.run(cases::views_of(inputs));
}

}  // namespace

ExportResult export_model(const ExportRequest& request) {
  const Subject subject = open_subject(request.trace);
  const Trace trace(subject, request.trace.options);
  const DraftFolder draft(request.folder);
  ExportResult result = in_context(subject.file.path, [&] {
    std::optional<int> layer;
    if (request.layer) layer = find_layer(trace, *request.layer);
    return request.format == ExportFormat::kTosa ? write_tosa_case(trace, layer, draft)
                                                 : write_cmsis_cases(subject, trace, layer, draft);
  });
  expect_no_overflow(subject, request.trace.options);
  result.files = draft.publish(subject.file.path);
  return result;
}

}  // namespace assay::tools
