#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "tools/report/audit_reports.h"

namespace assay::tools {
namespace {

std::string sums_of(const LayerAudit& entry) {
  if (entry.sums.available == 0) return "";
  return fmt::format("{} of {}", entry.sums.needed, entry.sums.available);
}

std::string decibels(double ratio) {
  return std::isinf(ratio) ? "exact" : fmt::format("{:.1f}", ratio);
}

std::string some_of(const std::vector<std::string>& items, size_t most) {
  const std::span listed(items.data(), std::min(items.size(), most));
  return fmt::format("{}{}", fmt::join(listed, ", "),
                     items.size() > most ? fmt::format(" and {} more", items.size() - most) : "");
}

std::string named(const AuditedLayer& layer) {
  return fmt::format("{} ({})", number_of(layer), printable(layer.op));
}

std::string layers_named(const std::vector<AuditedLayer>& layers) {
  std::vector<std::string> names(layers.size());
  std::ranges::transform(layers, names.begin(), named);
  return some_of(names, 20);
}

std::string aligned(const Cells& rows) {
  std::vector<size_t> widths(rows[0].size());
  for (const std::vector<std::string>& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    std::string line = fmt::format("{:>{}}  {:{}}", row[0], widths[0], row[1], widths[1]);
    for (size_t i = 2; i < row.size(); ++i) line += fmt::format("  {:>{}}", row[i], widths[i]);
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace

std::string_view name_of(AuditFinding::Kind kind) {
  constexpr std::string_view kNames[] = {"device-fault", "overflow", "inaccurate", "saturation"};
  return kNames[kind];
}

std::string number_of(const AuditedLayer& layer) {
  return layer.subgraph == 0 ? std::to_string(layer.index)
                             : fmt::format("{}:{}", layer.subgraph, layer.index);
}

Cells layer_table(const AuditResult& result) {
  Cells rows = {{"layer", "operator", "multiply-adds", "weight bytes", "live bytes", "sum bits"}};
  if (result.samples > 0) rows[0].insert(rows[0].end(), {"saturated", "range used"});
  if (result.agreement) rows[0].insert(rows[0].end(), {"own dB", "total dB"});
  for (const LayerAudit& entry : result.layers) {
    std::vector<std::string> row = {number_of(entry.layer),
                                    printable(entry.layer.op),
                                    std::to_string(entry.macs),
                                    std::to_string(entry.weight_bytes),
                                    std::to_string(entry.activation_bytes),
                                    sums_of(entry)};
    if (entry.usage) {
      row.insert(row.end(), {fmt::format("{:.2f}%", 100 * entry.usage->saturated),
                             fmt::format("{:.0f}%", 100 * entry.usage->range_used)});
    }
    if (entry.noise) {
      row.resize(8);
      row.insert(row.end(), {decibels(entry.noise->own), decibels(entry.noise->accumulated)});
    }
    row.resize(rows[0].size());
    rows.push_back(std::move(row));
  }
  return rows;
}

std::vector<std::string> totals_of(const AuditResult& result) {
  std::vector<std::string> lines = {
      fmt::format("{} multiply-adds, {} bytes of weights, and at most {} bytes of live activations",
                  result.macs, result.weight_bytes, result.activation_bytes)};
  if (!result.agreement) return lines;
  lines.push_back(fmt::format("The top class is that of the float model on {:.1f}% of {} samples",
                              100 * *result.agreement, result.samples));
  std::vector<std::string> worst;
  for (const int position : result.worst) {
    const LayerAudit& entry = result.layers[position];
    if (worst.size() < 5 && entry.noise && std::isfinite(entry.noise->own))
      worst.push_back(fmt::format("{} at {:.1f} dB", named(entry.layer), entry.noise->own));
  }
  if (!worst.empty())
    lines.push_back(
        fmt::format("The layers with the most noise of their own: {}", fmt::join(worst, ", ")));
  if (!result.unmatched.empty())
    lines.push_back("No float layer matches " + layers_named(result.unmatched));
  if (!result.unmatched_float.empty())
    lines.push_back("No layer matches the float model's " + layers_named(result.unmatched_float));
  return lines;
}

std::vector<std::string> finding_lines(const AuditResult& result) {
  std::vector<std::pair<const AuditFinding*, std::vector<std::string>>> groups;
  for (const AuditFinding& finding : result.findings) {
    auto group = std::ranges::find_if(groups, [&](const auto& each) {
      return finding.files.empty() && each.first->message == finding.message;
    });
    if (group == groups.end()) group = groups.insert(group, {&finding, {}});
    group->second.push_back(named(result.layers[finding.position].layer));
  }
  std::vector<std::string> lines;
  for (const auto& [finding, layers] : groups) {
    lines.push_back(fmt::format("{} in layer{} {}: {}.", name_of(finding->kind),
                                layers.size() > 1 ? "s" : "", some_of(layers, 5),
                                printable(finding->message)));
    if (!finding->files.empty())
      lines.back() += " That input is in " + printable(some_of(finding->files, 5));
  }
  return lines;
}

std::string to_text(const AuditResult& result) {
  std::string text = aligned(layer_table(result)) + "\n";
  for (const std::string& line : totals_of(result)) text += line + "\n";
  for (const std::string& line : finding_lines(result)) text += "\n" + line + "\n";
  return text +
         fmt::format("\n{}{}\n", counted(std::ssize(result.findings), "finding"),
                     result.arithmetic.empty() ? "" : " with --arithmetic " + result.arithmetic);
}

}  // namespace assay::tools
