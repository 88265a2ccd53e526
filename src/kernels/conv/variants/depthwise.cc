// Depthwise convolution. A panel's channels of a strip are staged with a word for each lane. A
// word of integers holds the inputs of two or four neighbouring taps.
#include <algorithm>
#include <string>
#include <vector>

#include "base/sizes.h"
#include "kernels/conv/loops/convert.h"
#include "kernels/conv/strips/window.h"
#include "kernels/conv/variants/sequence.h"
#include "kernels/conv/variants/strip_kernel.h"
#include "kernels/copy/strided_copy.h"

namespace assay::kernels::conv {
namespace {

// The same convolution with a word, rather than an input, at each tap.
ConvGeometry in_words(ConvGeometry geometry, Form form) {
  ConvAxis& width = geometry.axes[2];
  width.kernel = divide_up(width.kernel, values_per_word(form));
  width.dilation *= values_per_word(form);
  return geometry;
}

WeightOrder depthwise_weight_order(const Convolution& problem, Form form) {
  const ConvGeometry& geometry = problem.geometry;
  WeightOrder order(problem.layout);
  for (int64_t index = 0; index < geometry.taps(); ++index) {
    const auto tap = tap_at(geometry, index);
    order.add_tap(tap, 1);
    if (tap[2] + 1 == geometry.width().kernel) order.align(values_per_word(form));
  }
  return order;
}

Schedule::Wishes depthwise_wishes(const Convolution& problem, const Variant& variant) {
  constexpr int64_t kBudget = 20 << 10;  // For a panel's staged inputs and sums.
  const ConvGeometry geometry = in_words(problem.geometry, variant.form);
  const int64_t pixel_bytes = 2 * multiplier_for(variant.form).lanes * kWordBytes;
  const int64_t two_rows = Window::staged(geometry, 2, pixel_bytes).bytes();
  const int64_t row_bytes = Window::staged(geometry, 3, pixel_bytes).bytes() - two_rows;
  // Rows that two strips share are staged twice, which costs more than a slower cache.
  const int64_t least_rows = std::min(4 * (two_rows / row_bytes - 2), (4 << 20) / row_bytes);
  return {.rows = std::max(kBudget / (row_bytes + geometry.width().output * pixel_bytes / 2),
                           least_rows),
          .row_multiple = 1,
          .cycles = *estimate_depthwise(problem, variant),
          .split_panels = false};
}

// What depends on the width of a panel.
struct PanelPlan {
  PanelPlan(const Convolution& problem, Form form, int64_t rows, int64_t vectors)
      : convert(lane_converter(problem.input, form, vectors)) {
    const ConvGeometry geometry = in_words(problem.geometry, form);
    window = Window::staged(geometry, rows, vectors * multiplier_for(form).lanes * kWordBytes);
    windows = window.pixel_offsets(rows);
    for (int64_t index = 0; index < geometry.taps(); ++index) {
      segments.push_back({window.tap_offset(tap_at(geometry, index)), 1});
    }
  }

  ConvertLanes convert;
  Window window;
  std::vector<int32_t> windows;
  std::vector<Segment> segments;
};

class DepthwiseKernel final : public StripKernel {
 public:
  DepthwiseKernel(const Convolution& problem, const Variant& variant)
      : StripKernel(problem, variant,
                    make_panels(1, problem.geometry.groups, multiplier_for(variant.form).lanes),
                    depthwise_wishes(problem, variant)),
        element_bytes_(bytes_of(problem.input)),
        pixel_bytes_(problem.geometry.groups * element_bytes_),
        multiplier_(multiplier_for(variant.form)),
        plans_{PanelPlan(problem, variant.form, schedule_.strip_rows(), 1),
               PanelPlan(problem, variant.form, schedule_.strip_rows(), 2)},
        padding_(2 * multiplier_.lanes * element_bytes_,
                 static_cast<std::byte>(problem.input_zero_point)),
        staged_at_(scratch_.add(plans_[1].window.bytes())),
        sums_at_(scratch_.add(output_.sums_bytes(kChunkPixels))),
        rows_at_(scratch_.add(axis(0).extent * axis(1).extent * sizeof(int64_t))) {
    weights_ =
        share_panel_weights(problem, variant.form, depthwise_weight_order(problem, variant.form),
                            schedule_.panels(), lane_value(problem.input_zero_point, variant.form));
    for (int64_t position = 0; position < axis(2).extent; ++position) {
      for (int64_t value = 0; value < values_per_word(variant.form); ++value) {
        const int64_t x = axis(2).input_at(0, position) + value * problem.geometry.width().dilation;
        columns_.push_back(axis(2).is_inside(x) ? static_cast<int32_t>(x * pixel_bytes_) : -1);
      }
    }
  }

 private:
  static constexpr int64_t kChunkPixels = 96;

  const StagedAxis& axis(int index) const { return plans_[0].window.axes[index]; }

  // Where each staged row starts in the image.
  std::span<const int64_t> find_rows(const Task& task) const {
    auto* const rows = reinterpret_cast<int64_t*>(task.scratch + rows_at_);
    const int64_t row_bytes = axis(2).source.input * pixel_bytes_;
    int64_t* next = rows;
    for (int64_t plane = 0; plane < axis(0).extent; ++plane) {
      const int64_t z = axis(0).input_at(task.plane, plane);
      for (int64_t row = 0; row < axis(1).extent; ++row) {
        const int64_t y = axis(1).input_at(task.first_row, row);
        const bool inside = axis(0).is_inside(z) && axis(1).is_inside(y);
        *next++ = inside ? (z * axis(1).source.input + y) * row_bytes : -1;
      }
    }
    return {rows, next - (axis(1).extent - axis(1).positions(task.rows))};
  }

  void run_task(const Task& task, const std::byte* weights) const override {
    const std::span<const int64_t> rows = find_rows(task);
    const int64_t pixels = task.rows * axis(2).source.output;
    std::byte* staged = task.scratch + staged_at_;
    for (const Panel& panel : task.panels) {
      const PanelPlan& plan = plans_[panel.vectors - 1];
      plan.convert({task.image + panel.channel * element_bytes_, rows, columns_, padding_.data(),
                    panel.count},
                   staged);
      Product product{.input = staged,
                      .segments = plan.segments,
                      .weights = weights_->weights(weights, panel),
                      .initial = weights_->initial(weights, panel)};
      for (int64_t first = 0; first < pixels; first += kChunkPixels) {
        const Block output = output_.output_at(task.output, first, panel);
        const Block sums = output_.sums_for(panel, output, task.scratch + sums_at_);
        const int64_t count = std::min(kChunkPixels, pixels - first);
        product.windows = std::span(plan.windows).subspan(first, count);
        product.sums = sums.data;
        product.sums_pitch = sums.pitch;
        multiplier_.multiply[panel.vectors - 1](product);
        output_.finish(panel, sums, count, output);
        schedule_.poll();
      }
    }
  }

  int64_t element_bytes_;
  int64_t pixel_bytes_;
  Multiplier multiplier_;
  PanelPlan plans_[2];
  std::vector<std::byte> padding_;
  std::vector<int32_t> columns_;
  int64_t staged_at_;
  int64_t sums_at_;
  int64_t rows_at_;
};

// A depth multiplier: repeating each input channel leaves one output for each.
std::unique_ptr<Kernel> make_repeating(Convolution problem, const Variant& variant) {
  ConvGeometry& geometry = problem.geometry;
  const int64_t elements = geometry.input_pixels() * geometry.groups;
  const int64_t repeats = geometry.outputs;
  const int64_t element_bytes = bytes_of(problem.input);
  geometry.groups *= repeats;
  geometry.outputs = 1;
  problem.layout.group = problem.layout.output;

  auto sequence = std::make_unique<Sequence>();
  sequence->set_name(std::string(variant.name));
  const auto repeated = sequence->add_temporary(elements * repeats * element_bytes);
  const StridedCopy repeat{.axes = {{elements, 1, repeats}, {repeats, 0, 1}}};
  sequence->add(make_strided_copies({repeat}, element_bytes), {Sequence::kInput}, repeated);
  sequence->add(std::make_unique<DepthwiseKernel>(problem, variant), {repeated}, Sequence::kOutput);
  return sequence;
}

}  // namespace

bool suits_lanes(const Convolution& problem, Form form) {
  // One byte must be able to number those of two vectors.
  return !is_quad(form) || (problem.input == Element::kInt8 && problem.weight_zero_point == 0 &&
                            2 * multiplier_for(form).lanes * kWordBytes <= 256);
}

Cycles estimate_depthwise(const Convolution& problem, const Variant& variant) {
  const ConvGeometry& geometry = problem.geometry;
  const Multiplier multiplier = multiplier_for(variant.form);
  const int64_t channels = geometry.output_channels();
  const bool repeats = geometry.outputs > 1;
  const bool weights_are_even = problem.layout.group == problem.layout.output * geometry.outputs;
  if (geometry.inputs != 1 || geometry.groups == 1 || !suits_lanes(problem, variant.form) ||
      (repeats && !weights_are_even) || geometry.width().input * channels >= 1 << 28) {
    return std::nullopt;
  }
  const auto words = static_cast<double>(in_words(geometry, variant.form).taps());
  const auto vectors = static_cast<double>(divide_up(channels, multiplier.lanes));
  // Staging loads each value of a word, and a part of a vector slowly.
  const double rest = 3.0 + static_cast<double>(values_per_word(variant.form) *
                                                (channels < multiplier.lanes ? 4 : 1));
  return vectors * (words * multiplier.cycles + rest) * geometry.output_pixels() +
         (repeats ? static_cast<double>(geometry.input_pixels() * channels) : 0);
}

std::unique_ptr<Kernel> make_depthwise(const Convolution& problem, const Variant& variant) {
  if (!sums_fit_32_bits(problem)) return nullptr;
  if (problem.geometry.outputs > 1) return make_repeating(problem, variant);
  return std::make_unique<DepthwiseKernel>(problem, variant);
}

}  // namespace assay::kernels::conv
