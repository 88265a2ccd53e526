#include "tools/report/page.h"

#include <fmt/format.h>

#include "tools/report/markup.h"

namespace assay::tools {
namespace {

// The margins of a plot, which hold its labels.
constexpr double kLeft = 80;
constexpr double kTop = 10;
constexpr double kBottom = 24;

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

}  // namespace

std::string_view page_head() { return kHead; }

std::string list_of(std::span<const std::string> lines) {
  std::string items;
  for (const std::string& line : lines) items += "<li>" + markup_text(line) + "</li>\n";
  return "<ul>\n" + items + "</ul>\n";
}

std::string label(double x, double y, std::string_view anchor, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor,
                     text);
}

std::string box(double x, double y, double width, double height, std::string_view style,
                std::string_view tooltip, double opacity) {
  return fmt::format(
      R"(<rect x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}" class="{}" opacity="{:.2f}">)"
      "<title>{}</title></rect>\n",
      x, y, width, height, style, opacity, markup_text(tooltip));
}

std::string figure(std::string_view caption, double height, std::string_view drawing) {
  return fmt::format(
      R"(<figure><figcaption>{0}</figcaption><svg role="img" aria-label="{0}" width="{1}" )"
      "height=\"{2}\" viewBox=\"{3} {4} {1} {2}\">\n{5}</svg></figure>\n",
      caption, kLeft + kPlotWidth + 20, kTop + height + kBottom, -kLeft, -kTop, drawing);
}

}  // namespace assay::tools
