#include <fmt/format.h>

#include <cmath>

#include "graph/tensor_type.h"
#include "tools/json.h"
#include "tools/report/diff_reports.h"

namespace assay::tools {
namespace {

// JSON has no numbers for "nan", "inf" and "-inf".
Json number_json(const Number& number) {
  if (const auto* integer = std::get_if<int64_t>(&number)) return *integer;
  const double real = std::get<double>(number);
  if (std::isnan(real)) return "nan";
  return std::isinf(real) ? Json(fmt::to_string(real)) : Json(real);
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
          {"compared", finding.short_size.value_or(graph::element_count(finding.tensor.shape))}};
}

}  // namespace

std::string to_json(const DiffResult& result) {
  Json layers = Json::array();
  for (const LayerFinding& finding : result.findings) layers.push_back(finding_json(finding));
  return json_line({{"first", result.first() != nullptr ? finding_json(*result.first()) : Json()},
                    {"layers", layers},
                    {"matches", result.matches},
                    {"unmatched", result.unmatched}});
}

}  // namespace assay::tools
