// Convolution as a matrix product whose rows are read straight from the staged strip.
#include <algorithm>
#include <vector>

#include "base/sizes.h"
#include "kernels/conv/loops/wide_tile.h"
#include "kernels/conv/strips/strip_input.h"
#include "kernels/conv/strips/window_runs.h"
#include "kernels/conv/variants/strip_kernel.h"
#include "kernels/target.h"

namespace assay::kernels::conv {
namespace {

// A padded tap can be left out where it adds nothing to the sums.
bool skips_padding(const Convolution& problem, Form form) {
  const ConvGeometry& geometry = problem.geometry;
  return geometry.height().reads_padding() && geometry.depth().kernel == 1 && !is_light(form) &&
         !has_excess(form, problem.weight_zero_point) &&
         staging_offset(problem, form) == problem.input_zero_point;
}

int64_t direct_weight_bytes(const ConvGeometry& geometry, Form form) {
  const int64_t channels = geometry.groups * round_up(geometry.outputs, multiplier_for(form).lanes);
  return channels * geometry.taps() * geometry.inputs * weight_bytes_per_word(form) /
         values_per_word(form);
}

// Every strip reads all weights, so heavy weights call for tall strips.
Schedule::Wishes direct_wishes(const Convolution& problem, const Variant& variant) {
  const ConvGeometry& geometry = problem.geometry;
  const int64_t pixel_bytes = geometry.input_channels() * value_bytes(variant.form);
  const int64_t row_bytes =
      staged_row_bytes(geometry, variant.form) +
      geometry.width().output * geometry.output_channels() * bytes_of(problem.output) / 4;
  const int64_t weights = direct_weight_bytes(geometry, variant.form);
  const int64_t budget = std::clamp<int64_t>(weights, 16 << 10, 128 << 10);
  const int64_t least_rows = divide_up(4 * kTileMultiple, geometry.width().output);
  return {.rows = std::max(budget / row_bytes, std::min(least_rows, (4 << 20) / row_bytes)),
          .row_multiple = geometry.width().output == 1 && row_bytes < 1 << 18 ? kTileMultiple : 1,
          .cycles = *estimate_direct(problem, variant),
          .split_panels = weights > geometry.input_pixels() * pixel_bytes};
}

// The steps of an unrolled recurrent layer have the same weights, but their own biases and zero
// points. One packed copy for all of them stays in the cache.
bool keeps_biases_apart(const Convolution& problem, Form form) {
  return problem.geometry.output_pixels() == 1 && problem.geometry.groups == 1 &&
         problem.weights != nullptr && (form == Form::kPairs || form == Form::kNarrowPairs);
}

Convolution without_biases(const Convolution& problem) {
  return {.geometry = problem.geometry,
          .input = problem.input,
          .weights = problem.weights,
          .layout = problem.layout,
          .weight_zero_point = problem.weight_zero_point,
          .other_weight_bytes = problem.other_weight_bytes,
          .shelf = problem.shelf};
}

Upcoming take_lines(std::span<const std::byte>& rest, int64_t lines) {
  const Upcoming upcoming{rest.empty() ? nullptr : rest.data(), kAlignment};
  rest = rest.subspan(std::min(rest.size(), lines * kAlignment));
  return upcoming;
}

// Weights that are read once had better leave the outer caches to other data. Only AMD's CPUs have
// been seen to lose no bandwidth by that.
Fetch fetch_for(const Convolution& problem) {
  if (!problem.streams_weights()) return Fetch::kNone;
  const bool once = problem.reads_weights_once && problem.geometry.output_pixels() == 1;
  return once && is_amd() ? Fetch::kBypassing : Fetch::kKeeping;
}

class DirectKernel final : public StripKernel {
 public:
  DirectKernel(const Convolution& problem, const Variant& variant, const Multiplier& multiplier)
      : StripKernel(
            problem, variant,
            make_panels(problem.geometry.groups, problem.geometry.outputs, multiplier.lanes),
            direct_wishes(problem, variant)),
        multiplier_(multiplier),
        fetch_(fetch_for(problem)),
        input_(problem, variant.form, schedule_.strip_rows(), scratch_),
        runs_(problem, variant.form, input_.window()),
        weight_zero_point_(problem.weight_zero_point),
        sums_at_(scratch_.add(output_.sums_bytes(kChunkPixels))),
        excess_at_(scratch_.add(
            has_excess() ? std::ssize(input_.windows(schedule_.strip_rows())) * kWordBytes : 0)) {
    const bool biases_apart = keeps_biases_apart(problem, variant.form);
    weights_ = share_panel_weights(biases_apart ? without_biases(problem) : problem, variant.form,
                                   runs_.take_order(), schedule_.panels(),
                                   std::to_integer<int32_t>(input_.padding()));
    const ConvAxis& height = geometry_.height();
    for (int64_t row = 0; row < height.output; row += schedule_.strip_rows()) {
      const int64_t rows = std::min(schedule_.strip_rows(), height.output - row);
      chunks_.push_back(runs_.chunks(row, rows, skips_padding(problem, variant.form)));
    }
    // Zeros need not be read apart, since the weights start with them.
    const bool has_own_biases = biases_apart && problem.largest_bias() != 0;
    for (const Panel& panel : schedule_.panels()) {
      repeats_.push_back(runs_.offsets_of(weights_->repeated_words(panel)));
      const int64_t offset = weights_->offset(panel);
      const int64_t bias_bytes = panel.lanes * kWordBytes;
      packed_.push_back({has_own_biases ? std::ssize(biases_) : offset, offset + bias_bytes,
                         panel.vectors, repeats_.back()});
      if (!has_own_biases) continue;
      biases_.resize(biases_.size() + bias_bytes);
      pack_bias(problem, panel, &biases_[packed_.back().initial]);
    }
  }

  void list_parameters(CacheLines& lines) const override {
    lines.add(this, sizeof(*this));
    lines.add(weights_.get(), sizeof(PanelWeights));
    lines.add_arrays(schedule_.panels().first(1), schedule_.panels().last(1), runs_.segments(),
                     input_.windows(1));
    const int64_t spacing =
        stream_spacing({packed_.data(), std::min<size_t>(packed_.size(), kChunkPixels)});
    lines.add(&packed_.back(), sizeof(PackedPanel));
    for (int stream = 0; stream < kStreams && weights_->constant() != nullptr; ++stream) {
      const PackedPanel& first = packed_[stream * spacing];
      lines.add(&first, sizeof(first));
      lines.add(weights_->constant() + first.weights, kStreamLead);
    }
  }

 private:
  bool has_excess() const { return conv::has_excess(variant_.form, weight_zero_point_); }

  // The sums of many panels are finished at once, in the room of a chunk's pixels.
  void run_pixel(const Task& task, const std::byte* weights, Product& product) const {
    product.initial = biases_.empty() ? weights : biases_.data();
    product.weights = weights;
    product.fetch = fetch_;
    product.sums_pitch = schedule_.panels().front().lanes * kWordBytes;
    for (std::span<const Panel> rest = task.panels; !rest.empty();) {
      const std::span<const Panel> panels = rest.first(std::min<size_t>(rest.size(), kChunkPixels));
      const Block output = output_.output_at(task.output, 0, panels.front());
      const bool adjoin = panels.back().channel - panels.front().channel ==
                          (std::ssize(panels) - 1) * panels.front().lanes;
      product.sums = task.scratch + sums_at_;
      if (adjoin && !output_.clamps())
        product.sums = output_.sums_for(panels.back(), output, product.sums).data;
      multiplier_.multiply_panels(product, {&packed_[panels.front().index], panels.size()});
      if (product.sums != output.data) output_.finish_pixel(panels, product.sums, task.output);
      rest = rest.subspan(panels.size());
    }
  }

  void run_task(const Task& task, const std::byte* weights) const override {
    const std::byte* input = input_.read(task);
    const std::span<const int32_t> windows = input_.windows(task.rows);
    const std::span<const Segment> segments = runs_.segments();
    auto* excess = has_excess() ? reinterpret_cast<int32_t*>(task.scratch + excess_at_) : nullptr;
    Product product{.input = input, .windows = windows, .segments = segments, .excess = excess};
    if (excess != nullptr) multiplier_.find_excess(product, weight_zero_point_, excess);

    if (windows.size() == 1 && geometry_.groups == 1) {
      return run_pixel(task, weights, product);
    }
    std::span<const std::byte> rows_after = input_.rows_after(task);
    for (std::span<const Panel> rest = task.panels; !rest.empty();) {
      const std::span<const Panel> panels = rest.first(starts_with_wide_pair(rest) ? 2 : 1);
      rest = rest.subspan(panels.size());
      if (geometry_.groups > 1) {
        product.input = input + panels[0].channel / geometry_.outputs * geometry_.inputs *
                                    value_bytes(variant_.form);
      }
      for (const Chunk& chunk : chunks_[task.strip]) {
        product.windows = windows.subspan(chunk.first_pixel, chunk.pixels);
        product.segments = segments.first(chunk.end_segment).subspan(chunk.first_segment);
        if (excess != nullptr) product.excess = excess + chunk.first_pixel;
        product.inputs_to_come = take_lines(rows_after, chunk.pixels);
        if (panels.size() == 2 && chunk.pixels >= kWideTilePixels) {
          run_wide(task, weights, panels, chunk, product);
        } else {
          for (const Panel& panel : panels) run_panel(task, weights, panel, chunk, product);
        }
        schedule_.poll();
      }
    }
  }

  void run_panel(const Task& task, const std::byte* weights, const Panel& panel, const Chunk& chunk,
                 Product& product) const {
    const Block output = output_.output_at(task.output, chunk.first_pixel, panel);
    const Block sums = output_.sums_for(panel, output, task.scratch + sums_at_);
    product.initial = weights_->initial(weights, panel);
    product.weights = weights_->weights(weights, panel, runs_.first_word(chunk.first_segment));
    product.repeats = repeats_[panel.index];
    product.sums = sums.data;
    product.sums_pitch = sums.pitch;
    const bool starts_line =
        reinterpret_cast<uintptr_t>(output.data) % kAlignment < output_.panel_bytes(panel);
    product.outputs_to_come = starts_line ? Upcoming{output.data, output.pitch} : Upcoming{};
    multiplier_.multiply[panel.vectors - 1](product);
    output_.finish(panel, sums, chunk.pixels, output);
  }

  bool starts_with_wide_pair(std::span<const Panel> panels) const {
    return wide_loop_ != nullptr && panels.size() >= 2 && panels[1].vectors == 2 &&
           panels[1].channel == panels[0].channel + panels[0].lanes &&
           output_.rule().has_float_scales(panels[0]) && output_.rule().has_float_scales(panels[1]);
  }

  void run_wide(const Task& task, const std::byte* weights, std::span<const Panel> pair,
                const Chunk& chunk, const Product& product) const {
    WidePanels wide{.output = output_.output_at(task.output, chunk.first_pixel, pair[0])};
    for (size_t i = 0; i < 2; ++i) {
      wide.initial[i] = weights_->initial(weights, pair[i]);
      wide.weights[i] = weights_->weights(weights, pair[i], runs_.first_word(chunk.first_segment));
      wide.first_scale[i] = output_.rule().first_scale(pair[i]);
    }
    wide_loop_(product, wide, output_.rule());
  }

  Multiplier multiplier_;
  Fetch fetch_;
  WideLoop wide_loop_ = variant_.has_wide_tiles ? wide_loop(output_.rule()) : nullptr;
  StripInput input_;
  WindowRuns runs_;
  std::vector<std::vector<Chunk>> chunks_;     // Of each strip.
  std::vector<std::vector<int32_t>> repeats_;  // Of each panel.
  std::vector<PackedPanel> packed_;
  std::vector<std::byte> biases_;  // Unless they are packed with the weights.
  int32_t weight_zero_point_;
  int64_t sums_at_;
  int64_t excess_at_;
};

bool direct_applies(const Convolution& problem, const Variant& variant) {
  const Form form = variant.form;
  const bool from_bytes = problem.input == Element::kInt8;
  const bool one_group = problem.geometry.groups == 1;
  if (variant.has_wide_tiles) {
    return from_bytes && one_group && problem.output == Element::kInt8 &&
           problem.geometry.outputs >= 4 * multiplier_for(form).lanes;
  }
  if (is_light(form)) return from_bytes && one_group && problem.weights != nullptr;
  if (has_excess(form, problem.weight_zero_point)) return from_bytes && one_group;
  if (form == Form::kQuads) return from_bytes;
  return form != Form::kNarrowPairs || problem.weight_zero_point == 0;
}

}  // namespace

Cycles estimate_direct(const Convolution& problem, const Variant& variant) {
  const ConvGeometry& geometry = problem.geometry;
  const Form form = variant.form;
  if (!direct_applies(problem, variant)) return std::nullopt;
  const Multiplier multiplier = multiplier_for(form);
  const WindowSize size(geometry, form);
  auto words = static_cast<double>(size.words);
  if (skips_padding(problem, form)) {
    const ConvAxis& height = geometry.height();
    words *= 1 - std::clamp(static_cast<double>(height.padding) / (height.kernel * height.output),
                            0.0, 0.5);
  }
  // A repeat is slower than a step in a row, and has weights of its own.
  const double repeats = is_light(form) ? estimate_repeats(problem, 2 * multiplier.lanes, form) : 0;
  words *= 1 + 1.3 * repeats;
  const auto vectors =
      static_cast<double>(geometry.groups * divide_up(geometry.outputs, multiplier.lanes));

  double per_pixel = vectors * (words * multiplier.cycles + 4);
  if (variant.has_wide_tiles) {
    // In a longer window the finish hardly counts, and two panels' weights outgrow the first cache.
    constexpr int64_t kMostWords = 96;
    per_pixel += suits_wide_tiles() && size.words <= kMostWords ? -vectors : vectors;
  }
  if (has_excess(form, problem.weight_zero_point))
    per_pixel += (form == Form::kQuads ? 1 : 3) * vectors + words / multiplier.lanes +
                 3.0 * size.segments + 4;
  // Widening narrow weights is felt only where few pixels share them.
  const double widening = form == Form::kNarrowPairs ? vectors * words * 0.4 : 0;
  return per_pixel * geometry.output_pixels() + widening +
         weight_traffic(problem,
                        (1 + repeats) * static_cast<double>(direct_weight_bytes(geometry, form)));
}

std::unique_ptr<Kernel> make_direct(const Convolution& problem, const Variant& variant) {
  if (!sums_fit_32_bits(problem)) return nullptr;
  return std::make_unique<DirectKernel>(problem, variant, multiplier_for(variant.form));
}

}  // namespace assay::kernels::conv
