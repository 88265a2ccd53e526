#include "graph/tensor_type.h"
#include "tools/json.h"
#include "tools/report/diff_reports.h"

namespace assay::tools {
namespace {

Json number_json(const Number& number) {
  if (const auto* integer = std::get_if<int64_t>(&number)) return *integer;
  return real_json(std::get<double>(number));
}

Json counterpart_json(const std::optional<Counterpart>& counterpart) {
  if (!counterpart) return {};
  const LayerInfo layer = counterpart->layer.value_or(LayerInfo{.op = "input"});
  return {{"layer", counterpart->layer ? Json(layer.index) : Json()},
          {"op", layer.op},
          {"tensor", counterpart->tensor.name},
          {"tensor_index", counterpart->tensor.index},
          {"location", text_or_null(layer.location)}};
}

Json passes_json(const std::optional<PassFindings>& passes) {
  if (!passes) return {};
  return {{"compared", passes->compared},
          {"skipped", passes->skipped},
          {"line", passes->culprit.empty() ? Json() : Json(passes->line)},
          {"failure", text_or_null(passes->failure)}};
}

Json finding_json(const LayerFinding& finding) {
  const Difference& total = finding.total;
  const bool differs = total.count > 0;
  return {{"layer", finding.layer ? Json(finding.layer->index) : Json()},
          {"op", operator_of(finding)},
          {"tensor", finding.tensor.name},
          {"tensor_index", finding.tensor.index},
          {"file", finding.path.empty() ? Json() : Json(finding.path)},
          {"status", name_of(finding.blame)},
          {"index", differs ? Json(total.index) : Json()},
          {"ours", differs ? number_json(total.ours) : Json()},
          {"theirs", differs ? number_json(total.theirs) : Json()},
          {"count", total.count},
          {"size", graph::element_count(finding.tensor.shape)},
          {"max_error", number_json(total.largest)},
          {"own_count", finding.own.count},
          {"own_max_error", number_json(finding.own.largest)},
          {"undumped", finding.undumped},
          {"matches", finding.matches},
          {"note", finding.note},
          {"where", finding.where},
          {"location", finding.layer ? text_or_null(finding.layer->location) : Json()},
          {"counterpart", counterpart_json(finding.counterpart)},
          {"compared", finding.short_size.value_or(graph::element_count(finding.tensor.shape))}};
}

}  // namespace

std::string to_json(const DiffResult& result) {
  Json layers = Json::array();
  for (const LayerFinding& finding : result.findings) layers.push_back(finding_json(finding));
  Json agreeing = Json::array();
  const Departure departure = result.departure.value_or(Departure());
  for (const size_t position : departure.last_agreeing) agreeing.push_back(layers[position]);
  return json_line({{"first", result.first() != nullptr ? finding_json(*result.first()) : Json()},
                    {"layers", layers},
                    {"matches", result.matches},
                    {"unmatched", result.unmatched},
                    {"last_agreeing", agreeing},
                    {"pass", result.passes ? text_or_null(result.passes->culprit) : Json()},
                    {"passes", passes_json(result.passes)}});
}

}  // namespace assay::tools
