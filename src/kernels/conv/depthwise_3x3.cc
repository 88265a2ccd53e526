// The commonest depthwise convolution, which needs no staging.
#include <algorithm>
#include <string>
#include <vector>

#include "base/sizes.h"
#include "kernels/conv/output_stage.h"
#include "kernels/conv/panel_weights.h"
#include "kernels/conv/schedule.h"
#include "kernels/conv/slide.h"
#include "kernels/conv/variants.h"

namespace assay::kernels::conv {
namespace {

WeightOrder weight_order(const Convolution& problem, Form form) {
  WeightOrder order(problem.layout);
  for (int64_t column = 0; column < 3; ++column) {
    for (int64_t row = 0; row < 3; ++row) order.add_tap({0, row, column}, 1);
    order.align(values_per_word(form));
  }
  return order;
}

Schedule::Wishes wishes_for(const Convolution& problem, const Variant& variant) {
  constexpr int64_t kPixels = 256;
  return {.rows = kPixels / problem.geometry.width().output,
          .row_multiple = 2,
          .cycles = *estimate_depthwise_3x3(problem, variant),
          .split_panels = false};
}

class Depthwise3x3Kernel final : public Kernel {
 public:
  Depthwise3x3Kernel(const Convolution& problem, const Variant& variant)
      : variant_(variant),
        geometry_(problem.geometry),
        element_bytes_(bytes_of(problem.input)),
        loops_{slide_loop(problem.input, geometry_.width().stride, 1),
               slide_loop(problem.input, geometry_.width().stride, 2)},
        schedule_(problem, make_panels(1, geometry_.groups, multiplier_for(variant.form).lanes),
                  wishes_for(problem, variant)),
        weights_(problem, variant.form, weight_order(problem, variant.form), schedule_.panels(),
                 problem.input_zero_point),
        output_(problem, schedule_.panels()),
        padding_(geometry_.width().input * geometry_.groups * element_bytes_,
                 static_cast<std::byte>(problem.input_zero_point)) {
    scratch_.add(output_.sums_bytes(schedule_.strip_rows() * geometry_.width().output));
  }

  std::string name() const override { return std::string(variant_.name); }

  size_t scratch_bytes() const override { return threads_bytes() + weights_.scratch_bytes(); }

  void run(const Arguments& arguments) const override {
    const std::byte* weights = weights_.prepare(arguments, arguments.scratch + threads_bytes());
    schedule_.run(arguments, scratch_.bytes(), [&](const Task& task) { run_task(task, weights); });
  }

 private:
  int64_t threads_bytes() const { return schedule_.threads() * scratch_.bytes(); }

  void run_task(const Task& task, const std::byte* weights) const {
    Slide slide{.height = geometry_.height(),
                .width = geometry_.width(),
                .pixel_bytes = geometry_.groups * element_bytes_,
                .padding = padding_.data(),
                .first_row = task.first_row,
                .rows = task.rows};
    for (const Panel& panel : task.panels) {
      const Block output = output_.output_at(task.output, 0, panel);
      const Block sums = output_.sums_for(panel, output, task.scratch);
      slide.image = task.image + panel.channel * element_bytes_;
      slide.weights = weights_.weights(weights, panel);
      slide.initial = weights_.initial(weights, panel);
      slide.sums = sums.data;
      slide.sums_pitch = sums.pitch;
      loops_[panel.vectors - 1](slide);
      output_.finish(panel, sums, task.rows * geometry_.width().output, output);
    }
  }

  const Variant& variant_;
  ConvGeometry geometry_;
  int64_t element_bytes_;
  SlideLoop loops_[2];
  Schedule schedule_;
  PanelWeights weights_;
  OutputStage output_;
  std::vector<std::byte> padding_;
  ScratchLayout scratch_;
};

bool can_slide(const ConvAxis& width) {
  return width.kernel == 3 && (width.stride == 1 || (width.stride == 2 && width.dilation == 1)) &&
         std::max(width.padding, width.padding_after()) <= width.dilation;
}

}  // namespace

Cycles estimate_depthwise_3x3(const Convolution& problem, const Variant& variant) {
  const ConvGeometry& geometry = problem.geometry;
  const int64_t lanes = multiplier_for(variant.form).lanes;
  if (geometry.inputs != 1 || geometry.outputs != 1 || geometry.groups < lanes ||
      geometry.depth() != ConvAxis{} || geometry.height().kernel != 3 ||
      !can_slide(geometry.width()) ||
      (problem.input != Element::kInt8 && problem.input != Element::kFloat32)) {
    return std::nullopt;
  }
  return 8.0 * static_cast<double>(divide_up(geometry.groups, lanes) * geometry.output_pixels());
}

std::unique_ptr<Kernel> make_depthwise_3x3(const Convolution& problem, const Variant& variant) {
  return std::make_unique<Depthwise3x3Kernel>(problem, variant);
}

}  // namespace assay::kernels::conv
