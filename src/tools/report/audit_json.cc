#include "tools/json.h"
#include "tools/report/audit_reports.h"

namespace assay::tools {
namespace {

Json json_of(const AuditedLayer& layer) {
  return {
      {"index", layer.index}, {"subgraph", layer.subgraph}, {"name", layer.name}, {"op", layer.op}};
}

Json json_of(const std::vector<AuditedLayer>& layers) {
  Json list = Json::array();
  for (const AuditedLayer& layer : layers) list.push_back(json_of(layer));
  return list;
}

// An infinite ratio is written as null.
Json json_of(const LayerAudit& entry) {
  constexpr std::string_view kOverflows[] = {"impossible", "shown", "unproven"};
  const bool has_sums = entry.sums.available > 0;
  const auto& [usage, noise] = std::tie(entry.usage, entry.noise);
  Json json = json_of(entry.layer);
  json.update({{"macs", entry.macs},
               {"weight_bytes", entry.weight_bytes},
               {"activation_bytes", entry.activation_bytes},
               {"sum_bits", has_sums ? Json(entry.sums.needed) : Json()},
               {"available_bits", has_sums ? Json(entry.sums.available) : Json()},
               {"overflow", kOverflows[static_cast<int>(entry.overflow)]},
               {"saturated", usage ? Json(usage->saturated) : Json()},
               {"range_used", usage ? Json(usage->range_used) : Json()},
               {"float_layer", noise ? Json(noise->float_layer) : Json()},
               {"own_snr_db", noise ? Json(noise->own) : Json()},
               {"snr_db", noise ? Json(noise->accumulated) : Json()}});
  return json;
}

}  // namespace

std::string to_json(const AuditResult& result) {
  Json report = {{"findings", Json::array()},
                 {"macs", result.macs},
                 {"weight_bytes", result.weight_bytes},
                 {"activation_bytes", result.activation_bytes},
                 {"layers", Json::array()},
                 {"arithmetic", result.arithmetic.empty() ? Json() : Json(result.arithmetic)},
                 {"samples", result.samples},
                 {"agreement", result.agreement ? Json(*result.agreement) : Json()},
                 {"worst_layers", Json::array()},
                 {"unmatched", json_of(result.unmatched)},
                 {"unmatched_float", json_of(result.unmatched_float)}};
  for (const AuditFinding& finding : result.findings) {
    const AuditedLayer& layer = result.layers[finding.position].layer;
    report["findings"].push_back({{"kind", name_of(finding.kind)},
                                  {"layer", layer.index},
                                  {"subgraph", layer.subgraph},
                                  {"op", layer.op},
                                  {"message", finding.message},
                                  {"files", finding.files}});
  }
  for (const LayerAudit& entry : result.layers) report["layers"].push_back(json_of(entry));
  for (const int position : result.worst)
    report["worst_layers"].push_back(result.layers[position].layer.index);
  return json_line(report);
}

}  // namespace assay::tools
