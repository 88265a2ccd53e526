#include <fmt/format.h>

#include "base/text.h"
#include "graph/tensor_type.h"
#include "tools/report/diff_figures.h"
#include "tools/report/diff_reports.h"
#include "tools/report/markup.h"
#include "tools/report/page.h"

namespace assay::tools {
namespace {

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
  std::string page(page_head());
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
