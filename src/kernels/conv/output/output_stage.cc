#include "kernels/conv/output/output_stage.h"

#include <hwy/detect_compiler_arch.h>

#include <algorithm>
#include <functional>
#include <limits>

#include "kernels/conv/loops/multiply.h"

namespace assay::kernels::conv {
namespace {

Finish make_finish(const Convolution& problem, std::span<const Panel> panels) {
  const int64_t lanes = panels.front().lanes;
  if (!problem.requantization) return {lanes, nullptr, 0, 0, problem.min, problem.max};
  const Requantization& rule = *problem.requantization;
  const bool has_one_scale =
      std::ranges::adjacent_find(rule.scales, std::not_equal_to()) == rule.scales.end();
  if (has_one_scale) panels = panels.first(1);
  const bool negatives_matter = rule.min < rule.zero_point;
  const auto lane_scales = [&] {
    std::vector<Scale> scales(panels.size() * lanes, rule.scales.front());
    for (const Panel& panel : panels) {
      std::copy_n(&rule.scales[panel.channel], panel.count, &scales[panel.index * lanes]);
    }
    return scales;
  };
  const auto recipe = [&](std::string_view product) {
    return Recipe(product, std::span(rule.scales).first(has_one_scale ? 1 : rule.scales.size()),
                  rule.rounding, negatives_matter, panels.size(), panels.front(), panels.back());
  };
  Finish finish{lanes,
                share(problem.shelf, recipe("scales"),
                      [&] { return ScaleTable(lane_scales(), rule.rounding, negatives_matter); }),
                has_one_scale ? 0 : lanes,
                rule.zero_point,
                static_cast<double>(rule.min),
                static_cast<double>(rule.max)};
  // A lone pixel goes across the panels, so that for it they count as pixels do.
  const int64_t pixels = problem.geometry.output_pixels();
  if (HWY_ARCH_X86 && problem.output == Element::kInt8 &&
      (pixels == 1 ? std::ssize(panels) : pixels) >= kLeastPixelsForFloatScales) {
    finish.float_scales = share(problem.shelf, recipe("float scales"),
                                [&] { return FloatScales(lane_scales(), rule.rounding, lanes); });
  }
  return finish;
}

}  // namespace

OutputStage::OutputStage(const Convolution& problem, std::span<const Panel> panels)
    : finish_(make_finish(problem, panels)),
      loops_(finish_loops(problem.output, finish_)),
      element_bytes_(bytes_of(problem.output)),
      pixel_bytes_(problem.geometry.output_channels() * element_bytes_),
      clamps_(problem.min > -std::numeric_limits<float>::infinity() ||
              problem.max < std::numeric_limits<float>::infinity()) {}

int64_t OutputStage::sums_bytes(int64_t pixels) const {
  return (pixels + 3) * finish_.panel_lanes * kWordBytes;
}

Block OutputStage::sums_for(const Panel& panel, Block output, std::byte* scratch) const {
  if (element_bytes_ == kWordBytes && !finish_.scales && panel.count == panel.lanes) return output;
  return {scratch, panel.lanes * kWordBytes};
}

}  // namespace assay::kernels::conv
