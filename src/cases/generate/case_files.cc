#include "cases/generate/case_files.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/arithmetics.h"
#include "base/fail.h"
#include "base/text.h"
#include "cases/description.h"
#include "cases/generate/cmsis_layer.h"
#include "cases/inputs.h"
#include "formats/tensors/npy.h"
#include "formats/tosa/schema.h"
#include "ops/signature.h"
#include "ops/validate.h"

namespace assay::cases {
namespace {

using Json = nlohmann::ordered_json;
using formats::write_npy;

std::string_view schema_name(DType dtype) {
  for (const std::string_view name : formats::tosa::type_names({})) {
    if (formats::tosa::dtype_from_schema(name) == dtype) return name;
  }
  fail<UnsupportedError>("TOSA has no type {}", name_of(dtype));
}

Json compliance_entry(const Compliance& rule, const TensorView& output) {
  Json entry = {
      {"mode", rule.mode}, {"data_type", schema_name(output.dtype)}, {"shape", output.shape}};
  for (const auto& [name, value] : rule.parameters) {
    Json& field = entry[lower_case(rule.mode) + "_info"][name] = value;
    if (name == "s" || name == "ksb" || name == "abs_bound" || name == "n")
      field = static_cast<int64_t>(value);
    if (name == "bound_as_magnitude") field = value != 0;
  }
  return entry;
}

// Arm's runner chooses cases by these.
Json requirements_of(graph::Graph graph, bool is_valid, bool has_bounds) {
  std::set<std::string, std::less<>> needs;
  if (is_valid) needs = ops::validate(graph, Level::kNone).needs;
  for (const graph::Value& value : graph.values) {
    for (const std::string_view need : split(ops::needs_of(value.type.dtype, false), " "))
      needs.emplace(need);
    if (is_float(value.type.dtype)) needs.emplace("PRO-FP");
  }
  if (needs.contains("PRO-FP")) needs.erase("PRO-INT");
  if (!needs.contains("PRO-FP") && !needs.contains("PRO-INT")) needs.insert({"PRO-INT", "PRO-FP"});
  Json requirements = {{"bounds_file_required", has_bounds}};
  for (const std::string& need : needs) {
    if (need != "1.1")
      requirements[need.starts_with("PRO") ? "profiles_supported" : "extensions_required"]
          .push_back("tosa-" + lower_case(need));
  }
  return requirements;
}

Files tosa_files(const Specimen& specimen) {
  const auto& graph = std::get<graph::Graph>(specimen.model);
  Files files = {{std::string(specimen.file_name()), specimen.file()}};
  Json description = {{"version", "1.0"},
                      {"tosa_file", specimen.file_name()},
                      {"ifm_name", Json::array()},
                      {"ifm_file", Json::array()}};
  for (size_t i = 0; i < specimen.inputs.size(); ++i) {
    description["ifm_name"].push_back(graph.values[graph.main().inputs[i]].origin->name);
    description["ifm_file"].push_back(
        files
            .emplace_back(fmt::format("input_{}.npy", i), write_npy(step_of(specimen.inputs[i], 0)))
            .first);
  }
  const bool has_bounds = std::ranges::any_of(
      specimen.accuracy, [](const auto& accuracy) { return accuracy && accuracy->bounds; });
  for (size_t i = 0; i < graph.main().outputs.size(); ++i) {
    const std::string& name = graph.values[graph.main().outputs[i]].origin->name;
    const std::string stem = fmt::format("result-{}", i),
                      reference = stem + std::string(kReferenceExtension);
    description["ofm_name"].push_back(name);
    description["ofm_file"].push_back(stem + ".npy");
    if (!specimen.broken_rule.empty()) continue;
    const TensorView output = step_of(specimen.outputs[i], 0);
    const std::optional<Accuracy>& accuracy = specimen.accuracy[i];
    description["meta"]["compliance"]["version"] = "1.0";
    description["meta"]["compliance"]["tensors"][name] =
        compliance_entry(accuracy ? accuracy->rule : Compliance{"EXACT"}, output);
    files.emplace_back(fmt::format("expected_{}.npy", i), write_npy(output));
    files.emplace_back(reference,
                       accuracy ? write_npy(step_of(accuracy->reference, 0)) : write_npy(output));
    if (has_bounds) {
      const Tensor& bounds =
          accuracy ? accuracy->bounds.value_or(accuracy->reference) : specimen.outputs[i];
      files.emplace_back(bounds_path(reference), write_npy(step_of(bounds, 0)));
    }
  }
  description["expected_failure"] = !specimen.broken_rule.empty();
  if (!specimen.broken_rule.empty()) description["expected_failure_desc"] = specimen.broken_rule;
  description["test_requirements"] =
      requirements_of(graph, specimen.broken_rule.empty(), has_bounds);
  files.emplace_back("desc.json",
                     description.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
  return files;
}

}  // namespace

std::string case_name(const Specimen& specimen) {
  const std::string what =
      specimen.layers > 3 ? fmt::format("{}_layers", specimen.layers) : lower_case(specimen.op);
  std::string name =
      fmt::format("{}{}_{}", specimen.index < 0 ? "" : fmt::format("{:06}_", specimen.index), what,
                  specimen.type);
  std::ranges::replace_if(name, [](char letter) { return letter == ':' || letter == '+'; }, '_');
  return name;
}

Files case_files(const Specimen& specimen, const std::string& name) {
  if (specimen.is_tosa() && !specimen.shows_steps &&
      std::holds_alternative<graph::Graph>(specimen.model))
    return tosa_files(specimen);
  Files files = {{std::string(specimen.file_name()), specimen.file()}};
  if (specimen.format == Format::kCmsis) {
    formats::cmsis::HeaderWriter headers(
        name, fmt::format("Generated by Assay: case {} of seed {}", specimen.index, specimen.seed));
    write_vectors(cmsis_sample(specimen), headers);
    std::ranges::copy(std::move(headers).files("test_data.h"), std::back_inserter(files));
    return files;
  }
  const std::string stem =
      specimen.is_tosa() ? "expected" : fmt::format("{}/output", name_of(specimen.arithmetic));
  for (size_t i = 0; i < specimen.inputs.size(); ++i)
    files.emplace_back(fmt::format("input_{}.npy", i), write_npy(specimen.inputs[i]));
  for (size_t i = 0; i < specimen.outputs.size(); ++i)
    files.emplace_back(fmt::format("{}_{}.npy", stem, i), write_npy(specimen.outputs[i]));
  return files;
}

}  // namespace assay::cases
