#include "kernels/conv/output_stage.h"

#include <algorithm>
#include <limits>

#include "kernels/conv/multiply.h"

namespace assay::kernels::conv {
namespace {

template <class T, class From>
std::vector<T> by_lane(const std::vector<From>& by_channel, std::span<const Panel> panels,
                       int64_t panel_lanes, T filler) {
  std::vector<T> table(panels.size() * panel_lanes, filler);
  if (by_channel.empty()) return table;
  for (const Panel& panel : panels) {
    std::copy_n(by_channel.begin() + panel.channel, panel.count,
                table.begin() + panel.index * panel_lanes);
  }
  return table;
}

Finish make_finish(const Convolution& problem, std::span<const Panel> panels) {
  Finish finish{.panel_lanes = panels.front().lanes, .min = problem.min, .max = problem.max};
  if (problem.input == Element::kInt16) {
    finish.wide_bias = by_lane(problem.bias, panels, finish.panel_lanes, int64_t{0});
  }
  if (!problem.requantization) return finish;
  Requantization& rule = finish.requantization = *problem.requantization;
  rule.scales = by_lane(rule.scales, panels, finish.panel_lanes, rule.scales.front());
  if (problem.input == Element::kInt8) {
    finish.scales.emplace(rule.scales, rule.rounding, rule.min < rule.zero_point);
    rule.scales = {};
  }
  return finish;
}

}  // namespace

OutputStage::OutputStage(const Convolution& problem, std::span<const Panel> panels)
    : finish_(make_finish(problem, panels)),
      loop_(finish_loop(problem.output, finish_)),
      element_bytes_(bytes_of(problem.output)),
      pixel_bytes_(problem.geometry.output_channels() * element_bytes_),
      clamps_(problem.min > -std::numeric_limits<float>::infinity() ||
              problem.max < std::numeric_limits<float>::infinity()) {}

int64_t OutputStage::sums_bytes(int64_t pixels) const {
  return (pixels + 3) * finish_.panel_lanes * kWordBytes;
}

Block OutputStage::sums_for(const Panel& panel, Block output, std::byte* scratch) const {
  if (element_bytes_ == kWordBytes && panel.count == panel.lanes) return output;
  return {scratch, panel.lanes * kWordBytes};
}

}  // namespace assay::kernels::conv
