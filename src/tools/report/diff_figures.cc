#include "tools/report/diff_figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/sizes.h"
#include "graph/tensor_type.h"
#include "tools/report/diff_reports.h"
#include "tools/report/markup.h"
#include "tools/report/page.h"

namespace assay::tools {
namespace {

constexpr double kLabelWidth = 44;  // In pixels.

using Measure = double (*)(const LayerFinding&, const Difference&);

double share_of(const LayerFinding& finding, const Difference& difference) {
  const int64_t size = std::max<int64_t>(graph::element_count(finding.tensor.shape), 1);
  return 100.0 * static_cast<double>(difference.count) / static_cast<double>(size);
}

double largest_of(const LayerFinding& /*finding*/, const Difference& difference) {
  return difference.largest;
}

// Errors grow by orders of magnitude along a network, so the scale is logarithmic.
class Decades {
 public:
  Decades(std::span<const LayerFinding> findings, Measure measure) {
    double least = INFINITY, most = 0;
    for (const LayerFinding& finding : findings) {
      for (const double value : {measure(finding, finding.total), measure(finding, finding.own)}) {
        if (value == 0 || std::isinf(value)) continue;
        least = std::min(least, value);
        most = std::max(most, value);
      }
    }
    if (most == 0) return;
    lowest_ = static_cast<int>(std::ceil(std::log10(least / 2))) - 1;
    highest_ = static_cast<int>(std::ceil(std::log10(most)));
  }

  double fraction(double value) const {
    return std::clamp((std::log10(value) - lowest_) / (highest_ - lowest_), 0.0, 1.0);
  }

  std::string grid(double height, std::string_view unit) const {
    std::string lines;
    for (int power = highest_; power > lowest_; power -= divide_up(highest_ - lowest_, 6)) {
      const double value = std::pow(10.0, power), y = height * (1 - fraction(value));
      lines += fmt::format(R"(<path class="grid" d="M0 {:.1f}h{}"/>)", y, kPlotWidth) +
               label(-6, y + 4, "end", fmt::format("{:g}{}", value, unit));
    }
    return lines;
  }

 private:
  int lowest_ = -1;
  int highest_ = 0;
};

std::string chart(std::string_view caption, std::span<const LayerFinding> findings, Measure measure,
                  std::string_view unit) {
  constexpr double kHeight = 130, kLowestBar = 3;
  const Decades scale(findings, measure);
  const double pitch = kPlotWidth / std::max(static_cast<double>(findings.size()), 12.0);
  const auto labelled = static_cast<size_t>(std::ceil(kLabelWidth / pitch));
  std::string drawing = scale.grid(kHeight, unit);
  for (size_t i = 0; i < findings.size(); ++i) {
    const LayerFinding& finding = findings[i];
    const double x = pitch * static_cast<double>(i);
    const auto bar = [&](const Difference& difference, Blame blame) {
      const double value = measure(finding, difference);
      const double height = std::max(kHeight * scale.fraction(value), kLowestBar);
      return box(x + pitch * 0.1, kHeight - height, std::max(pitch * 0.8, 1.0), height,
                 name_of(blame),
                 fmt::format("layer {} ({}): {:.4g}{}, {}", layer_number_of(finding),
                             operator_of(finding), value, unit, name_of(blame)));
    };
    // A wrong layer's own error stands before the part that it inherits.
    const bool is_wrong = finding.blame == Blame::kWrong;
    drawing += bar(finding.total, is_wrong ? Blame::kInherited : finding.blame);
    if (is_wrong) drawing += bar(finding.own, Blame::kWrong);
    if (i % labelled == 0)
      drawing += label(x + pitch / 2, kHeight + 16, "middle", layer_number_of(finding));
  }
  return figure(caption, kHeight, drawing);
}

// An axis of a tensor as a side of a map. A long one has several positions in each cell.
struct Side {
  int axis = 0;
  int64_t length = 1;
  int64_t stride = 1;
  int64_t per_cell = 1;

  int64_t cells() const { return divide_up(length, per_cell); }
  int64_t cell_of(int64_t offset) const { return offset / stride % length / per_cell; }
  std::string positions(int64_t cell) const {
    const int64_t first = cell * per_cell, last = std::min(first + per_cell, length) - 1;
    return first == last ? fmt::to_string(first) : fmt::format("{}-{}", first, last);
  }
};

std::string map_of(const std::vector<bool>& mask, Side rows, Side columns) {
  const bool is_strip = rows.length == 1;
  rows.per_cell = divide_up(rows.length, 64);
  columns.per_cell = divide_up(columns.length, is_strip ? 256 : 128);
  std::vector<int64_t> counts(rows.cells() * columns.cells());
  for (int64_t i = 0; i < std::ssize(mask); ++i) {
    if (mask[i]) ++counts[rows.cell_of(i) * columns.cells() + columns.cell_of(i)];
  }
  const auto down = static_cast<double>(rows.cells()),
             across = static_cast<double>(columns.cells());
  const double width = std::min({kPlotWidth / across, 360 / down, 28.0}),
               height = is_strip ? 28 : width;
  const auto most = static_cast<double>(*std::ranges::max_element(counts));

  std::string drawing = box(0, 0, width * across, height * down, "blank");
  for (int64_t i = 0; i < std::ssize(counts); ++i) {
    const int64_t row = i / columns.cells(), column = i % columns.cells();
    const double x = width * static_cast<double>(column), y = height * static_cast<double>(row);
    if (row == 0 && column % std::lround(std::ceil(kLabelWidth / width)) == 0) {
      drawing += label(x + width / 2, height * down + 16, "middle",
                       fmt::to_string(column * columns.per_cell));
    }
    if (column == 0 && !is_strip && row % std::lround(std::ceil(20 / height)) == 0) {
      drawing += label(-6, y + height / 2 + 4, "end", fmt::to_string(row * rows.per_cell));
    }
    if (counts[i] == 0) continue;
    drawing += box(x, y, width, height, "wrong",
                   fmt::format("{}{}: {} differ", is_strip ? "" : rows.positions(row) + ", ",
                               columns.positions(column), counts[i]),
                   0.3 + 0.7 * static_cast<double>(counts[i]) / most);
  }
  const std::string caption =
      fmt::format("Axis {}{} across; the darkest cell has {} that differ",
                  is_strip ? "" : fmt::format("{} down, axis ", rows.axis), columns.axis, most);
  return figure(caption, height * down, drawing);
}

}  // namespace

std::string error_charts(std::span<const LayerFinding> findings) {
  return chart("The share of elements that differ, by layer", findings, share_of, "%") +
         chart("The largest error, by layer", findings, largest_of, "");
}

std::string error_maps(const Shape& shape, const std::vector<bool>& mask) {
  std::vector<Side> sides;  // From the last axis back.
  int64_t stride = 1;
  for (int axis = static_cast<int>(shape.size()) - 1; axis >= 0; stride *= shape[axis--]) {
    if (shape[axis] > 1) sides.push_back({axis, shape[axis], stride});
  }
  if (sides.size() < 2) return map_of(mask, {}, sides.empty() ? Side() : sides[0]);
  if (sides.size() == 2) return map_of(mask, sides[1], sides[0]);
  return map_of(mask, sides[2], sides[1]) + map_of(mask, {}, sides[0]);
}

}  // namespace assay::tools
