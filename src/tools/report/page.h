// What the HTML reports share: the style sheet, and figures in inline SVG that it colours.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace assay::tools {

/// Everything before the title.
std::string_view page_head();

std::string list_of(std::span<const std::string> lines);

/// Of a figure's plot, in pixels.
inline constexpr double kPlotWidth = 860;

std::string label(double x, double y, std::string_view anchor, std::string_view text);
std::string box(double x, double y, double width, double height, std::string_view style,
                std::string_view tooltip = "", double opacity = 1);

/// The origin of `drawing` is the top left corner of its plot.
std::string figure(std::string_view caption, double height, std::string_view drawing);

}  // namespace assay::tools
