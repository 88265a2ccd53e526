// The commonest depthwise convolution, which needs no staging.
#include <algorithm>
#include <vector>

#include "base/sizes.h"
#include "kernels/conv/loops/convert.h"
#include "kernels/conv/loops/slide.h"
#include "kernels/conv/variants/strip_kernel.h"

namespace assay::kernels::conv {
namespace {

WeightOrder sliding_weight_order(const Convolution& problem, Form form) {
  WeightOrder order(problem.layout);
  for (int64_t column = 0; column < 3; ++column) {
    for (int64_t row = 0; row < 3; ++row) order.add_tap({0, row, column}, 1);
    order.align(values_per_word(form));
  }
  return order;
}

Schedule::Wishes sliding_wishes(const Convolution& problem, const Variant& variant) {
  const int64_t pixels = problem.is_float() ? 1 << 14 : 256;  // Floats keep no sums.
  return {.rows = pixels / problem.geometry.width().output,
          .row_multiple = 2,
          .cycles = *estimate_depthwise_3x3(problem, variant),
          .split_panels = false};
}

class SlidingKernel : public StripKernel {
 protected:
  SlidingKernel(const Convolution& problem, const Variant& variant, int64_t most_vectors)
      : StripKernel(problem, variant,
                    make_panels(1, problem.geometry.groups, multiplier_for(variant.form).lanes,
                                most_vectors),
                    sliding_wishes(problem, variant)),
        element_bytes_(bytes_of(problem.input)),
        padding_(geometry_.width().input * geometry_.groups * element_bytes_,
                 static_cast<std::byte>(problem.input_zero_point)) {
    weights_ =
        share_panel_weights(problem, variant.form, sliding_weight_order(problem, variant.form),
                            schedule_.panels(), lane_value(problem.input_zero_point, variant.form));
  }

  // From the first channel of `panel` on.
  Slide slide_of(const Task& task, const std::byte* weights, const Panel& panel, Block sums) const {
    return {.height = geometry_.height(),
            .width = geometry_.width(),
            .pixel_bytes = geometry_.groups * element_bytes_,
            .padding = padding_.data(),
            .first_row = task.first_row,
            .rows = task.rows,
            .image = task.image + panel.channel * element_bytes_,
            .weights = weights_->initial(weights, panel),
            .sums = sums.data,
            .sums_pitch = sums.pitch};
  }

 private:
  int64_t element_bytes_;
  std::vector<std::byte> padding_;
};

class ByteKernel final : public SlidingKernel {
 public:
  ByteKernel(const Convolution& problem, const Variant& variant)
      : SlidingKernel(problem, variant, 2) {
    const auto loop_for = is_quad(variant.form) ? ASSAY_ACTIVE_COPY(quad_slide_loop)
                                                : ASSAY_ACTIVE_COPY(pair_slide_loop);
    for (const int vectors : {1, 2})
      loops_[vectors - 1] = loop_for(geometry_.width().stride, vectors);
    scratch_.add(output_.sums_bytes(schedule_.strip_rows() * geometry_.width().output));
  }

 private:
  void run_task(const Task& task, const std::byte* weights) const override {
    for (const Panel& panel : task.panels) {
      const Block output = output_.output_at(task.output, 0, panel);
      const Block sums = output_.sums_for(panel, output, task.scratch);
      loops_[panel.vectors - 1](slide_of(task, weights, panel, sums));
      output_.finish(panel, sums, task.rows * geometry_.width().output, output);
    }
  }

  ByteSlideLoop loops_[2];
};

class FloatKernel final : public SlidingKernel {
 public:
  FloatKernel(const Convolution& problem, const Variant& variant)
      : SlidingKernel(problem, variant, 1),
        loop_(float_slide_loop(geometry_.width().stride, output_.clamps())),
        min_(problem.min),
        max_(problem.max) {
    scratch_.add(FloatSlide::kCarryBytes);
  }

 private:
  void run_task(const Task& task, const std::byte* weights) const override {
    const int64_t vectors = std::ssize(task.panels);
    const int64_t parts = divide_up(vectors, FloatSlide::kMostChannels / task.panels[0].lanes);
    for (int64_t part = 0; part < parts; ++part) {
      const int64_t begin = vectors * part / parts;
      const Panel& first = task.panels[begin];
      const Panel& last = task.panels[vectors * (part + 1) / parts - 1];
      const Panel& second = task.panels[std::min(begin + 1, vectors - 1)];
      loop_({slide_of(task, weights, first, output_.output_at(task.output, 0, first)),
             last.channel + last.count - first.channel,
             weights_->initial(weights, second) - weights_->initial(weights, first), min_, max_,
             task.scratch});
    }
  }

  FloatSlideLoop loop_;
  float min_;
  float max_;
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
      !can_slide(geometry.width()) || !suits_lanes(problem, variant.form) ||
      (problem.input != Element::kInt8 &&
       (problem.input != Element::kFloat32 || problem.output != Element::kFloat32))) {
    return std::nullopt;
  }
  const double cycles = is_quad(variant.form) ? 4 + 3 * multiplier_for(variant.form).cycles : 8;
  return cycles * static_cast<double>(divide_up(geometry.groups, lanes) * geometry.output_pixels());
}

std::unique_ptr<Kernel> make_depthwise_3x3(const Convolution& problem, const Variant& variant) {
  if (problem.is_float()) return std::make_unique<FloatKernel>(problem, variant);
  return std::make_unique<ByteKernel>(problem, variant);
}

}  // namespace assay::kernels::conv
