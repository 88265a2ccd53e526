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
          {"file", text_or_null(output.path)}};
}

Json tensor_json(const TensorInfo& tensor) {
  Json json = {{"name", tensor.name},
               {"index", tensor.index},
               {"dtype", name_of(tensor.dtype)},
               {"shape", tensor.ranked ? Json(tensor.shape) : Json()},
               {"quantization", nullptr},
               {"signature_name", text_or_null(tensor.signature_name)}};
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
  Json json = {{"index", layer.index}, {"name", layer.name}, {"op", layer.op}};
  if (!layer.location.empty()) json["location"] = layer.location;
  return json;
}

Json operand_json(const LayerTensor& tensor) {
  Json json = tensor_json(tensor);
  json["constant"] = tensor.is_constant;
  return json;
}

Json description_json(const LayerDescription& layer) {
  Json json = layer_json(layer), attributes = Json::object();
  for (const auto& [name, value] : layer.attributes) {
    const auto* real = std::get_if<double>(&value);
    attributes[name] = real != nullptr
                           ? real_json(*real)
                           : std::visit([](const auto& held) { return Json(held); }, value);
  }
  json["location"] = text_or_null(layer.location);
  json["subgraph"] = layer.subgraph;
  json["attributes"] = attributes;
  json["inputs"] = list_of(layer.inputs, operand_json);
  json["outputs"] = list_of(layer.outputs, operand_json);
  return json;
}

Json total_json(const TimeTotal& total) {
  return {{"name", total.name}, {"steps", total.steps}, {"ms", total.seconds * 1e3}};
}

Json step_json(const StepProfile& step) {
  Json json = layer_json(step.layers.front());
  json["location"] = text_or_null(step.layers.front().location);
  json["kernel"] = step.kernel;
  json["ms"] = step.seconds * 1e3;
  json["layers"] = list_of(step.layers, layer_json);
  return json;
}

Json case_json(const ExportedCase& written) {
  Json json = {{"folder", written.folder},
               {"layer", written.layer ? layer_json(*written.layer) : Json()}};
  if (written.last_layer) json["last_layer"] = layer_json(*written.last_layer);
  if (!written.failure.empty()) json["unpredictable"] = written.failure;
  return json;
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
  return json_line({{"format", inspection.format},
                    {"version", inspection.version},
                    {"inputs", list_of(inspection.inputs, tensor_json)},
                    {"outputs", list_of(inspection.outputs, tensor_json)},
                    {"operators", inspection.operators},
                    {"layers", list_of(inspection.layers, description_json)},
                    {"variables", inspection.variables},
                    {"signatures", list_of(inspection.signatures, signature_json)},
                    {"tosa_version", text_or_null(inspection.tosa_version)},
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
                    {"layers", list_of(result.profile.steps, step_json)},
                    {"operators", list_of(result.operators, total_json)},
                    {"kernels", list_of(result.kernels, total_json)}});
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
