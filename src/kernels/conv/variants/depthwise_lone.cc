// Depthwise convolution with one output pixel in each image. See loops/lone_window.h.
#include <vector>

#include "base/sizes.h"
#include "kernels/conv/loops/lone_window.h"
#include "kernels/conv/strips/window.h"
#include "kernels/conv/variants/strip_kernel.h"

namespace assay::kernels::conv {
namespace {

class LoneWindowKernel final : public StripKernel {
 public:
  LoneWindowKernel(const Convolution& problem, const Variant& variant)
      : StripKernel(
            problem, variant,
            make_panels(1, problem.geometry.groups, multiplier_for(variant.form).lanes),
            {.rows = 1, .row_multiple = 1, .cycles = *estimate_depthwise_lone(problem, variant)}),
        loop_(lone_window_loop()) {
    const Window window = Window::in_place(geometry_, geometry_.groups);
    int64_t start = 0;
    for (const StagedAxis& axis : window.axes) start += axis.input_at(0, 0) * axis.pitch;
    WeightOrder order(problem.layout);
    for (int64_t index = 0; index < geometry_.taps(); ++index) {
      taps_.push_back(static_cast<int32_t>(start + window.tap_offset(tap_at(geometry_, index))));
      order.add_tap(tap_at(geometry_, index), 1);
    }
    order.align(2);
    taps_.resize(order.size());
    const std::span<const Panel> panels = schedule_.panels();
    weights_ = share_panel_weights(problem, variant.form, std::move(order), panels,
                                   problem.input_zero_point);
    if (panels.size() > 1) weights_pitch_ = weights_->offset(panels[1]);
    scratch_.add(output_.sums_bytes(std::ssize(panels)));
  }

 private:
  void run_task(const Task& task, const std::byte* weights) const override {
    loop_({task.image, taps_, weights_->initial(weights, task.panels[0]), weights_pitch_,
           task.panels, task.scratch});
    output_.finish_pixel(task.panels, task.scratch, task.output);
  }

  LoneWindowLoop loop_;
  std::vector<int32_t> taps_;
  int64_t weights_pitch_ = 0;
};

}  // namespace

Cycles estimate_depthwise_lone(const Convolution& problem, const Variant& variant) {
  const ConvGeometry& geometry = problem.geometry;
  const int64_t lanes = multiplier_for(variant.form).lanes;
  if (problem.input != Element::kInt8 || geometry.inputs != 1 || geometry.outputs != 1 ||
      geometry.groups < lanes || geometry.output_pixels() != geometry.batch ||
      geometry.input_pixels() * geometry.groups > INT32_MAX ||
      std::ranges::any_of(geometry.axes, &ConvAxis::reads_padding)) {
    return std::nullopt;
  }
  // It does what the staged variants do, less their stores, and so is always the cheapest.
  return static_cast<double>(geometry.batch * divide_up(geometry.groups, lanes) * geometry.taps()) /
         8;
}

std::unique_ptr<Kernel> make_depthwise_lone(const Convolution& problem, const Variant& variant) {
  if (!sums_fit_32_bits(problem)) return nullptr;
  return std::make_unique<LoneWindowKernel>(problem, variant);
}

}  // namespace assay::kernels::conv
