#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/sizes.h"
#include "tools/report/audit_reports.h"
#include "tools/report/markup.h"
#include "tools/report/page.h"

namespace assay::tools {
namespace {

struct Chart {
  std::string_view caption;
  /// Not finite for a layer without one.
  double (*measure)(const LayerAudit&);
  /// The findings that colour a layer's bar.
  std::optional<AuditFinding::Kind> kind;
};

constexpr double kNothing = NAN;

constexpr Chart kCharts[] = {
    {"Signal-to-noise ratio of each layer's own error, in dB",
     [](const LayerAudit& entry) { return entry.noise ? entry.noise->own : kNothing; },
     AuditFinding::kInaccurate},
    {"Signal-to-noise ratio with the errors of earlier layers, in dB",
     [](const LayerAudit& entry) { return entry.noise ? entry.noise->accumulated : kNothing; }},
    {"Saturated outputs, in percent",
     [](const LayerAudit& entry) { return entry.usage ? 100 * entry.usage->saturated : kNothing; },
     AuditFinding::kSaturation},
    {"Range in use, in percent",
     [](const LayerAudit& entry) {
       return entry.usage ? 100 * entry.usage->range_used : kNothing;
     }},
    {"Bits that the sums can need",
     [](const LayerAudit& entry) {
       return entry.sums.available > 0 ? entry.sums.needed : kNothing;
     },
     AuditFinding::kOverflow},
    {"Multiply-adds", [](const LayerAudit& entry) { return static_cast<double>(entry.macs); }},
    {"Bytes of weights",
     [](const LayerAudit& entry) { return static_cast<double>(entry.weight_bytes); }},
    {"Bytes of live activations",
     [](const LayerAudit& entry) { return static_cast<double>(entry.activation_bytes); }},
};

std::string short_number(double value) {
  if (std::abs(value) >= 1e6) return fmt::format("{:.3g}M", value / 1e6);
  return std::abs(value) >= 1e3 ? fmt::format("{:.3g}k", value / 1e3)
                                : fmt::format("{:.3g}", value);
}

std::string bars(const AuditResult& result, const Chart& chart) {
  constexpr double kHeight = 130;
  double least = 0, most = 0;
  for (const LayerAudit& entry : result.layers) {
    const double value = chart.measure(entry);
    if (std::isfinite(value)) least = std::min(least, value), most = std::max(most, value);
  }
  if (least == most) return "";
  const auto y_of = [&](double value) { return kHeight * (most - value) / (most - least); };
  std::string drawing;
  for (const double tick : {least, (least + most) / 2, most}) {
    drawing += fmt::format(R"(<path class="grid" d="M0 {:.1f}h{}"/>)", y_of(tick), kPlotWidth) +
               label(-6, y_of(tick) + 4, "end", short_number(tick));
  }
  std::vector<bool> is_marked(result.layers.size());
  for (const AuditFinding& finding : result.findings) {
    if (finding.kind == chart.kind) is_marked[finding.position] = true;
  }
  const auto count = std::ssize(result.layers);
  const double pitch = std::min(kPlotWidth / static_cast<double>(count), 60.0);
  for (int64_t i = 0; i < count; ++i) {
    const LayerAudit& entry = result.layers[i];
    const double value = chart.measure(entry), left = pitch * static_cast<double>(i);
    if (i % divide_up(count, 30) == 0)
      drawing += label(left + pitch / 2, kHeight + 16, "middle", number_of(entry.layer));
    if (!std::isfinite(value)) continue;
    drawing +=
        box(left + 0.1 * pitch, std::min(y_of(value), y_of(0)), 0.8 * pitch,
            std::abs(y_of(value) - y_of(0)), is_marked[i] ? "wrong" : "inherited",
            fmt::format("Layer {} ({}): {:.6g}", number_of(entry.layer), entry.layer.op, value));
  }
  return figure(markup_text(chart.caption), kHeight, drawing);
}

std::string table_of(const Cells& rows) {
  std::string table = "<table>";
  for (size_t row = 0; row < rows.size(); ++row) {
    table += "<tr>";
    for (size_t column = 0; column < rows[row].size(); ++column) {
      table += fmt::format(R"(<{0} class="{1}">{2}</{0}>)", row == 0 ? "th" : "td",
                           column == 1 ? "operator" : "number", markup_text(rows[row][column]));
    }
    table += "</tr>\n";
  }
  return table + "</table>\n";
}

}  // namespace

std::string to_html(const AuditResult& result) {
  std::string page(page_head());
  page += fmt::format("<title>assay audit: {0}</title>\n<h1>Audit of {0}</h1>\n",
                      markup_text(result.model));
  if (!result.arithmetic.empty())
    page += "<p class=\"source\">With the arithmetic " + result.arithmetic + "</p>\n";
  page += list_of(totals_of(result)) + "<h2>Findings</h2>\n";
  page += result.findings.empty() ? "<p>There are none.</p>\n" : list_of(finding_lines(result));
  page += "<h2>Along the layers</h2>\n<p class=\"source\">A red bar has a finding.</p>\n";
  for (const Chart& chart : kCharts) page += bars(result, chart);
  return page + "<h2>Every layer</h2>\n" + table_of(layer_table(result)) + "</html>\n";
}

}  // namespace assay::tools
