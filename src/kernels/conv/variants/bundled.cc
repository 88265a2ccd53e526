// The direct method with inputs in bundles. See loops/bundles.h.
#include <algorithm>

#include "base/sizes.h"
#include "kernels/conv/strips/bundle_input.h"
#include "kernels/conv/variants/strip_kernel.h"

namespace assay::kernels::conv {
namespace {

// Of one output channel's weights.
int64_t channel_bytes(const ConvGeometry& geometry) {
  return geometry.taps() * round_up(geometry.inputs, kWordBytes);
}

int64_t bundle_weight_bytes(const ConvGeometry& geometry) {
  return channel_bytes(geometry) * geometry.outputs;
}

int64_t bundled_row_bytes(const ConvGeometry& geometry) {
  return Window::staged_row_bytes(geometry, round_up(geometry.inputs, kBlockBytes));
}

// So that a strip's offsets fit 32 bits, and a pixel's blocks can be numbered in 16.
bool has_small_strips(const ConvGeometry& geometry) {
  constexpr int64_t kMostBytes = 1 << 22;
  const ConvAxis& height = geometry.height();
  const int64_t row_bytes =
      geometry.width().span(geometry.width().output) * round_up(geometry.inputs, kBlockBytes);
  return geometry.inputs <= 1 << 16 && height.span(1) + height.stride <= kMostBytes / row_bytes;
}

Schedule::Wishes bundle_wishes(const Convolution& problem, const Variant& variant) {
  const ConvGeometry& geometry = problem.geometry;
  const int64_t columns = geometry.width().output;
  // Every strip reads all weights, so heavy weights call for tall strips.
  const int64_t budget = std::clamp<int64_t>(bundle_weight_bytes(geometry), 32 << 10, 128 << 10);
  const int64_t rows = std::clamp(budget / bundled_row_bytes(geometry), divide_up(48, columns),
                                  divide_up(200, columns));
  return {
      .rows = rows,
      .row_multiple = columns == 1 ? 6 : 1,
      .cycles = *estimate_bundled(problem, variant),
      .split_panels = bundle_weight_bytes(geometry) > geometry.input_pixels() * geometry.inputs};
}

class BundledKernel final : public StripKernel {
 public:
  BundledKernel(const Convolution& problem, const Variant& variant)
      : StripKernel(problem, variant,
                    make_panels(1, problem.geometry.outputs, multiplier_for(variant.form).lanes),
                    bundle_wishes(problem, variant)),
        input_(problem, schedule_.strip_rows(), scratch_),
        sums_at_(
            scratch_.add(output_.sums_bytes(schedule_.strip_rows() * geometry_.width().output))) {
    WeightOrder order(problem.layout);
    for (int64_t tap = 0; tap < geometry_.taps(); ++tap) {
      order.add_tap(tap_at(geometry_, tap), geometry_.inputs);
      order.align(kWordBytes);
    }
    const Form form = has_signed_inputs(problem) ? Form::kUnsignedWeights : Form::kQuads;
    weights_ = share_panel_weights(problem, form, std::move(order), schedule_.panels(), 0);
  }

 private:
  void run_task(const Task& task, const std::byte* weights) const override {
    auto [multiply, product] = input_.stage(task);
    const int64_t pixels = std::ssize(product.windows);
    product.sums = task.scratch + sums_at_;
    for (const Panel& panel : task.panels) {
      product.initial = weights_->initial(weights, panel);
      product.weights = weights_->weights(weights, panel);
      product.upcoming = {};
      // The first strip would wait for the weights.
      if (task.strip == 0 && &panel != &task.panels.back()) {
        const std::byte* next = weights_->initial(weights, (&panel)[1]);
        product.upcoming = {next, static_cast<size_t>(next - product.initial)};
      }
      if (multiply != nullptr) {
        (*multiply)[panel.vectors - 1](product);
      } else {
        multiply_pairs(product, panel, task.scratch + pair_weights_at_);
      }
      output_.finish(panel, {product.sums, panel.lanes * kWordBytes}, pixels,
                     output_.output_at(task.output, 0, panel));
      schedule_.poll();
    }
  }

  void multiply_pairs(const BundleProduct& product, const Panel& panel, std::byte* weights) const {
    input_.widen_weights(
        {product.weights, static_cast<size_t>(panel.lanes * channel_bytes(geometry_))}, weights);
    pairs_.multiply[panel.vectors - 1](
        {.input = product.low,
         .windows = product.windows,
         .segments = input_.pair_segments(),
         .weights = weights,
         .initial = product.initial,
         .sums = product.sums,
         .sums_pitch = panel.lanes * kWordBytes,
         .inputs_to_come = {product.upcoming.data(),
                            std::ssize(product.upcoming) / std::ssize(product.windows)}});
  }

  Multiplier pairs_ = multiplier_for(Form::kPairs);
  BundleInput input_;
  int64_t pair_weights_at_ = scratch_.add(2 * 2 * pairs_.lanes * channel_bytes(geometry_));
  int64_t sums_at_;
};

}  // namespace

Cycles estimate_bundled(const Convolution& problem, const Variant& variant) {
  const ConvGeometry& geometry = problem.geometry;
  if (bundle_loops(false) == nullptr || problem.input != Element::kInt8 || geometry.groups != 1 ||
      geometry.depth().kernel != 1 || !has_small_strips(geometry)) {
    return std::nullopt;
  }
  const auto words = static_cast<double>(geometry.taps() * divide_up(geometry.inputs, kWordBytes));
  const auto vectors =
      static_cast<double>(divide_up(geometry.outputs, multiplier_for(variant.form).lanes));
  const double staging = (has_signed_inputs(problem) ? 6 : 10) *
                         static_cast<double>(bundled_row_bytes(geometry)) /
                         (kBlockBytes * geometry.width().output);
  const double cycles_of_word = problem.expects_small_inputs ? 0.8 : 1.4;
  const double per_pixel = vectors * (words * cycles_of_word + 0.5 * geometry.taps() + 4) + staging;
  // Few pixels make slow tiles, and do not pay for widening the weights.
  return per_pixel * (geometry.output_pixels() + 3) + 150 +
         weight_traffic(problem, static_cast<double>(bundle_weight_bytes(geometry)));
}

std::unique_ptr<Kernel> make_bundled(const Convolution& problem, const Variant& variant) {
  if (!sums_fit_32_bits(problem)) return nullptr;
  return std::make_unique<BundledKernel>(problem, variant);
}

}  // namespace assay::kernels::conv
