#include <fmt/format.h>

#include "base/text.h"
#include "graph/tensor_type.h"
#include "tools/report/diff_figures.h"
#include "tools/report/diff_reports.h"
#include "tools/report/markup.h"

namespace assay::tools {
namespace {

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1f2328; background: #fff; max-width: 960px;
  margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
h1 { font-size: 1.5em; margin: 0 0 .3em } h2 { font-size: 1.15em; margin: 1.6em 0 .3em }
ul { margin: .5em 0; padding-left: 1.2em }
figure { margin: .8em 0 } figcaption, .source { color: #59636e }
svg { display: block; max-width: 100%; height: auto } svg text { font-size: 12px; fill: #59636e }
.grid { stroke: #d1d9e0; fill: none } .blank { fill: #f6f8fa; stroke: #d1d9e0 }
.same { --ink: #1a7f37 } .wrong { --ink: #cf222e } .inherited { --ink: #8c959f }
.undecided { --ink: #bf8700 }
svg .same, svg .wrong, svg .inherited, svg .undecided { fill: var(--ink) }
.key::before { content: ""; display: inline-block; width: .7em; height: .7em; margin-right: .4em;
  background: var(--ink) }
span.key { margin-right: 1.2em; white-space: nowrap }
table { border-collapse: collapse; width: 100%; font-size: 13px }
th, td { text-align: left; vertical-align: top; padding: .25em .6em; border-bottom: 1px solid #d1d9e0 }
th, .number, .operator { white-space: nowrap } .number { text-align: right }
td.key { min-width: 12em }
</style>
)";

std::string list_of(std::span<const std::string> lines) {
  std::string items;
  for (const std::string& line : lines) items += "<li>" + markup_text(line) + "</li>\n";
  return "<ul>\n" + items + "</ul>\n";
}

std::string legend() {
  std::string keys;
  for (const Blame blame : {Blame::kSame, Blame::kWrong, Blame::kInherited, Blame::kUndecided}) {
    keys += fmt::format(R"(<span class="key {0}">{0}</span> )", name_of(blame));
  }
  return "<p>" + keys + "</p>\n";
}

std::string table_of(const DiffResult& result) {
  std::string rows;
  for (const LayerFinding& finding : result.findings) {
    rows += fmt::format(
        R"(<tr><td class="number">{}</td><td class="operator">{}</td><td>{}</td>)"
        R"(<td class="number">{} of {}</td><td class="number">{:.6g}</td>)"
        "<td class=\"key {}\">{}</td></tr>\n",
        layer_number_of(finding), markup_text(operator_of(finding)),
        markup_text(fmt::format("{} {}", finding.tensor.index, quote(finding.tensor.name))),
        finding.total.count, graph::element_count(finding.tensor.shape), finding.total.largest,
        name_of(finding.blame), markup_text(verdict_of(finding)));
  }
  return R"(<table><tr><th class="number">Layer</th><th>Operator</th><th>Tensor</th>)"
         R"(<th class="number">Differ</th><th class="number">By up to</th><th>Verdict</th></tr>)" +
         rows + "</table>\n";
}

}  // namespace

std::string to_html(const DiffResult& result) {
  const std::vector<std::string> headline = headline_of(result);
  std::string page(kHead);
  page += fmt::format(
      "<title>assay diff: {0}</title>\n<h1>{1}</h1>\n<p class=\"source\">{0} against {2}</p>\n",
      markup_text(result.model), markup_text(headline[0]), markup_text(result.against));
  page += list_of(std::span(headline).subspan(1)) + list_of(remarks_on(result));
  page += "<h2>The error along the layers</h2>\n" + legend() + error_charts(result.findings);
  if (const LayerFinding* first = result.first()) {
    page += "<h2>Where it lies in the first tensor that differs</h2>\n" +
            error_maps(first->tensor.shape, result.first_mask);
  }
  return page + "<h2>Every tensor compared</h2>\n" + table_of(result) + "</html>\n";
}

}  // namespace assay::tools
