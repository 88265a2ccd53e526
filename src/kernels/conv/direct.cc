// Convolution as a matrix product whose rows are read straight from the staged strip.
#include <algorithm>
#include <string>
#include <vector>

#include "base/sizes.h"
#include "kernels/conv/output_stage.h"
#include "kernels/conv/panel_weights.h"
#include "kernels/conv/reduction.h"
#include "kernels/conv/schedule.h"
#include "kernels/conv/stager.h"
#include "kernels/conv/variants.h"

namespace assay::kernels::conv {
namespace {

bool reads_in_place(const Convolution& problem) {
  const ConvGeometry& geometry = problem.geometry;
  return problem.input == Element::kFloat32 &&
         geometry.input_pixels() * geometry.input_channels() < 1 << 28 &&
         std::none_of(
             geometry.axes.begin(), geometry.axes.end(),
             [](const ConvAxis& axis) { return axis.reads_padding(); });
}

Window make_window(const Convolution& problem, Form form, int64_t rows) {
  const int64_t pixel_bytes = problem.geometry.input_channels() * value_bytes(form);
  return reads_in_place(problem) ? Window::in_place(problem.geometry, pixel_bytes)
                                 : Window::staged(problem.geometry, rows, pixel_bytes);
}

// A padded tap can be left out where it adds nothing to the sums.
bool skips_padding(const Convolution& problem, Form form) {
  const ConvGeometry& geometry = problem.geometry;
  return geometry.height().reads_padding() && geometry.depth().kernel == 1 &&
         value_bytes(form) > 1 && form != Form::kCrossedPairs;
}

int64_t weight_bytes(const ConvGeometry& geometry, Form form) {
  return geometry.output_channels() * geometry.taps() * geometry.inputs *
         weight_bytes_per_word(form) / values_per_word(form);
}

// Every strip reads all weights, so heavy weights call for tall strips.
Schedule::Wishes wishes_for(const Convolution& problem, const Variant& variant) {
  const ConvGeometry& geometry = problem.geometry;
  const int64_t pixel_bytes = geometry.input_channels() * value_bytes(variant.form);
  const int64_t row_bytes =
      (Window::staged(geometry, 3, pixel_bytes).bytes() -
       Window::staged(geometry, 2, pixel_bytes).bytes()) +
      geometry.width().output * geometry.output_channels() * bytes_of(problem.output) / 4;
  const int64_t weights = weight_bytes(geometry, variant.form);
  const int64_t budget = std::clamp<int64_t>(weights, 16 << 10, 128 << 10);
  const int64_t least_rows = divide_up(4 * kTileMultiple, geometry.width().output);
  return {.rows = std::max(budget / row_bytes, std::min(least_rows, (4 << 20) / row_bytes)),
          .row_multiple = geometry.width().output == 1 && row_bytes < 1 << 18 ? kTileMultiple : 1,
          .cycles = *estimate_direct(problem, variant),
          .split_panels = weights > geometry.input_pixels() * pixel_bytes};
}

class DirectKernel final : public Kernel {
 public:
  DirectKernel(const Convolution& problem, const Variant& variant)
      : variant_(variant),
        geometry_(problem.geometry),
        in_place_(reads_in_place(problem)),
        multiplier_(multiplier_for(variant.form)),
        schedule_(problem, make_panels(geometry_.groups, geometry_.outputs, multiplier_.lanes),
                  wishes_for(problem, variant)),
        window_(make_window(problem, variant.form, schedule_.strip_rows())),
        windows_(window_.pixel_offsets(schedule_.strip_rows())),
        stager_(problem, variant.form, window_),
        reduction_(problem, variant.form, window_),
        weights_(problem, variant.form, reduction_.take_order(), schedule_.panels(),
                 std::to_integer<int32_t>(stager_.padding())),
        output_(problem, schedule_.panels()),
        staged_at_(scratch_.add(in_place_ ? 0 : window_.bytes())),
        sums_at_(scratch_.add(output_.sums_bytes(kChunkPixels))),
        cross_terms_at_(scratch_.add(crosses() ? std::ssize(windows_) * kWordBytes : 0)) {
    const ConvAxis& height = geometry_.height();
    for (int64_t row = 0; row < height.output; row += schedule_.strip_rows()) {
      const int64_t rows = std::min(schedule_.strip_rows(), height.output - row);
      chunks_.push_back(reduction_.chunks(row, rows, skips_padding(problem, variant.form)));
    }
    for (const Panel& panel : schedule_.panels()) {
      repeats_.push_back(reduction_.offsets_of(weights_.repeated_words(panel)));
    }
  }

  std::string name() const override { return std::string(variant_.name); }

  size_t scratch_bytes() const override { return threads_bytes() + weights_.scratch_bytes(); }

  void run(const Arguments& arguments) const override {
    const std::byte* weights = weights_.prepare(arguments, arguments.scratch + threads_bytes());
    schedule_.run(arguments, scratch_.bytes(), [&](const Task& task) { run_task(task, weights); });
  }

 private:
  bool crosses() const { return variant_.form == Form::kCrossedPairs; }
  int64_t threads_bytes() const { return schedule_.threads() * scratch_.bytes(); }

  const std::byte* strip_input(const Task& task) const {
    if (!in_place_) {
      stager_.stage(task, task.rows, task.scratch + staged_at_);
      return task.scratch + staged_at_;
    }
    const auto& [depth, height, width] = window_.axes;
    return task.image + depth.input_at(task.plane, 0) * depth.pitch +
           height.input_at(task.first_row, 0) * height.pitch + width.input_at(0, 0) * width.pitch;
  }

  // The sums of many panels are finished at once, in the room of a chunk's pixels.
  void run_pixel(const Task& task, const std::byte* weights, Product product) const {
    const int64_t panel_bytes = schedule_.panels().front().lanes * kWordBytes;
    for (std::span<const Panel> rest = task.panels; !rest.empty();) {
      const std::span<const Panel> panels = rest.first(std::min<size_t>(rest.size(), kChunkPixels));
      product.sums = task.scratch + sums_at_;
      for (const Panel& panel : panels) {
        product.initial = weights_.initial(weights, panel);
        product.weights = weights_.weights(weights, panel);
        product.repeats = repeats_[panel.index];
        multiplier_.multiply[panel.vectors - 1](product);
        product.sums += panel_bytes;
      }
      output_.finish_pixel(panels, task.scratch + sums_at_, task.output);
      rest = rest.subspan(panels.size());
    }
  }

  void run_task(const Task& task, const std::byte* weights) const {
    const std::byte* input = strip_input(task);
    const std::span<const int32_t> windows(windows_.data(), task.rows * geometry_.width().output);
    const std::span<const Segment> segments = reduction_.segments();
    auto* cross_terms = reinterpret_cast<int32_t*>(task.scratch + cross_terms_at_);
    Product product{
        .input = input, .windows = windows, .segments = segments, .cross_terms = cross_terms};
    if (crosses()) multiplier_.find_cross_terms(product, cross_terms);

    if (windows.size() == 1 && geometry_.groups == 1 && output_.finishes_pixels()) {
      return run_pixel(task, weights, product);
    }
    for (const Panel& panel : task.panels) {
      if (geometry_.groups > 1) {
        product.input = input + panel.channel / geometry_.outputs * geometry_.inputs *
                                    value_bytes(variant_.form);
      }
      product.initial = weights_.initial(weights, panel);
      product.repeats = repeats_[panel.index];
      for (const Chunk& chunk : chunks_[task.strip]) {
        const Block output = output_.output_at(task.output, chunk.first_pixel, panel);
        const Block sums = output_.sums_for(panel, output, task.scratch + sums_at_);
        product.windows = windows.subspan(chunk.first_pixel, chunk.pixels);
        product.segments = segments.first(chunk.end_segment).subspan(chunk.first_segment);
        if (crosses()) product.cross_terms = cross_terms + chunk.first_pixel;
        product.sums = sums.data;
        product.sums_pitch = sums.pitch;
        product.weights =
            weights_.weights(weights, panel, reduction_.first_word(chunk.first_segment));
        multiplier_.multiply[panel.vectors - 1](product);
        output_.finish(panel, sums, chunk.pixels, output);
      }
    }
  }

  const Variant& variant_;
  ConvGeometry geometry_;
  bool in_place_;
  Multiplier multiplier_;
  Schedule schedule_;
  Window window_;
  std::vector<int32_t> windows_;
  Stager stager_;
  Reduction reduction_;
  PanelWeights weights_;
  OutputStage output_;
  std::vector<std::vector<Chunk>> chunks_;     // Of each strip.
  std::vector<std::vector<int32_t>> repeats_;  // Of each panel.
  ScratchLayout scratch_;
  int64_t staged_at_;
  int64_t sums_at_;
  int64_t cross_terms_at_;
};

bool applies(const Convolution& problem, Form form) {
  const bool from_bytes = problem.input == Element::kInt8;
  const bool weights_fit_bytes = problem.weight_zero_point == 0;
  if (is_light(form))
    return from_bytes && problem.weights != nullptr && problem.geometry.groups == 1;
  if (form == Form::kCrossedPairs) return from_bytes && problem.geometry.groups == 1;
  if (form == Form::kQuads) return from_bytes && weights_fit_bytes;
  return form != Form::kNarrowPairs || weights_fit_bytes;
}

}  // namespace

Cycles estimate_direct(const Convolution& problem, const Variant& variant) {
  const ConvGeometry& geometry = problem.geometry;
  const Form form = variant.form;
  if (!applies(problem, form)) return std::nullopt;
  const Multiplier multiplier = multiplier_for(form);
  const bool taps_adjoin = geometry.groups == 1 && geometry.width().dilation == 1;
  const int64_t run = taps_adjoin ? geometry.width().kernel : 1;
  const int64_t segments = geometry.taps() / run;
  auto words = static_cast<double>(
      segments * divide_up(run * geometry.inputs, values_per_step(form)) * words_per_step(form));
  if (skips_padding(problem, form)) {
    const ConvAxis& height = geometry.height();
    words *= 1 - std::clamp(static_cast<double>(height.padding) / (height.kernel * height.output),
                            0.0, 0.5);
  }
  // A repeat is slower than a step in a row.
  if (is_light(form)) words *= 1 + 1.3 * estimate_repeats(problem, 2 * multiplier.lanes, form);
  const auto vectors =
      static_cast<double>(geometry.groups * divide_up(geometry.outputs, multiplier.lanes));

  double per_pixel = vectors * (words * multiplier.cycles + 4);
  if (form == Form::kCrossedPairs)
    per_pixel += vectors / 2 + words / multiplier.lanes + 3.0 * segments + 4;
  // Widening narrow weights is felt only where few pixels share them.
  const double widening = form == Form::kNarrowPairs ? vectors * words * 0.4 : 0;
  return per_pixel * geometry.output_pixels() + widening +
         weight_traffic(problem, static_cast<double>(weight_bytes(geometry, form)));
}

std::unique_ptr<Kernel> make_direct(const Convolution& problem, const Variant& variant) {
  if (!sums_fit_32_bits(problem)) return nullptr;
  return std::make_unique<DirectKernel>(problem, variant);
}

}  // namespace assay::kernels::conv
