#include "tools/json.h"
#include "tools/report/model_reports.h"

namespace assay::tools {
namespace {

template <class Item>
Json list_of(const std::vector<Item>& items, Json (*convert)(const Item&)) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(convert(item));
  return list;
}

Json output_json(const RunOutput& output) {
  return {{"name", output.name},
          {"dtype", name_of(output.tensor.dtype())},
          {"shape", output.tensor.shape()},
          {"file", output.path.empty() ? Json() : Json(output.path)}};
}

Json tensor_json(const TensorInfo& tensor) {
  Json json = {
      {"name", tensor.name},
      {"index", tensor.index},
      {"dtype", name_of(tensor.dtype)},
      {"shape", tensor.ranked ? Json(tensor.shape) : Json()},
      {"quantization", nullptr},
      {"signature_name", tensor.signature_name.empty() ? Json() : Json(tensor.signature_name)}};
  const Quantization& quantization = tensor.quantization;
  if (!quantization.scales.empty()) {
    json["quantization"] = {{"scales", quantization.scales},
                            {"zero_points", quantization.zero_points},
                            {"axis", quantization.axis}};
  }
  return json;
}

Json signature_json(const graph::Signature& signature) {
  return {{"name", signature.name},
          {"subgraph", signature.subgraph},
          {"inputs", signature.inputs},
          {"outputs", signature.outputs}};
}

Json layer_json(const LayerInfo& layer) {
  return {{"index", layer.index}, {"name", layer.name}, {"op", layer.op}};
}

Json step_json(const StepProfile& step) {
  Json json = layer_json(step.layers.front());
  json["kernel"] = step.kernel;
  json["ms"] = step.seconds * 1e3;
  json["layers"] = list_of(step.layers, layer_json);
  return json;
}

Json case_json(const ExportedCase& written) {
  return {{"folder", written.folder},
          {"layer", written.layer ? layer_json(*written.layer) : Json()}};
}

Json skipped_json(const SkippedLayer& skipped) {
  return {{"layer", layer_json(skipped.layer)}, {"reason", skipped.reason}};
}

Json part_json(const std::optional<PartEnds>& part) {
  if (!part) return {};
  return {{"inputs", list_of(part->inputs, tensor_json)},
          {"outputs", list_of(part->outputs, tensor_json)},
          {"omitted_layers", part->omitted_layers}};
}

}  // namespace

std::string to_json(const RunResult& result) {
  return json_line({{"outputs", list_of(result.outputs, output_json)},
                    {"intermediates", list_of(result.intermediates, output_json)}});
}

std::string to_json(const Inspection& inspection) {
  return json_line(
      {{"format", inspection.format},
       {"version", inspection.version},
       {"inputs", list_of(inspection.inputs, tensor_json)},
       {"outputs", list_of(inspection.outputs, tensor_json)},
       {"operators", inspection.operators},
       {"layers", list_of(inspection.layers, layer_json)},
       {"variables", inspection.variables},
       {"signatures", list_of(inspection.signatures, signature_json)},
       {"tosa_version", inspection.tosa_version.empty() ? Json() : Json(inspection.tosa_version)},
       {"profiles", inspection.profiles},
       {"extensions", inspection.extensions},
       {"warnings", inspection.warnings},
       {"status", cases::outcome_name(inspection.outcome)},
       {"message", inspection.message}});
}

std::string to_json(const BenchResult& result) {
  return json_line({{"target", result.target},
                    {"threads", result.threads},
                    {"runs", result.runs},
                    {"load_ms", result.load_seconds * 1e3},
                    {"min_ms", result.min_seconds * 1e3},
                    {"median_ms", result.median_seconds * 1e3},
                    {"arena_bytes", result.profile.arena_bytes},
                    {"scratch_bytes", result.profile.scratch_bytes},
                    {"layers", list_of(result.profile.steps, step_json)}});
}

std::string to_json(const Conversion& conversion) {
  return json_line({{"file", conversion.path},
                    {"tosa_version", conversion.tosa_version},
                    {"fixed_inputs", conversion.fixed_inputs},
                    {"integer_part", part_json(conversion.part)}});
}

std::string to_json(const ExportResult& result) {
  return json_line({{"cases", list_of(result.cases, case_json)},
                    {"skipped", list_of(result.skipped, skipped_json)},
                    {"files", result.files},
                    {"integer_part", part_json(result.part)}});
}

}  // namespace assay::tools
