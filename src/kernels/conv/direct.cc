// Convolution as a matrix product whose rows are read straight from the staged strip.
#include <algorithm>
#include <string>
#include <vector>

#include "base/sizes.h"
#include "kernels/conv/output_stage.h"
#include "kernels/conv/panel_weights.h"
#include "kernels/conv/schedule.h"
#include "kernels/conv/stager.h"
#include "kernels/conv/variants.h"

namespace assay::kernels::conv {
namespace {

constexpr int64_t kTileMultiple = 12;  // Of the rows of every form's tile.
constexpr int64_t kChunkPixels = 8 * kTileMultiple;

int64_t value_bytes(Form form) { return kWordBytes / values_per_word(form); }

int64_t values_per_step(Form form) { return values_per_word(form) * words_per_step(form); }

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

// A pixel's window as runs of words. Taps that adjoin share a run, so that few channels waste
// little on rounding.
struct Reduction {
  struct Place {
    int64_t first_word;
    int64_t first_row;  // Of the kernel.
    int64_t last_row;
  };

  std::vector<Segment> segments;
  std::vector<Place> places;
  WeightOrder order;
};

Reduction make_reduction(const Convolution& problem, Form form, const Window& window) {
  const ConvGeometry& geometry = problem.geometry;
  const int64_t per_word = values_per_word(form);
  Reduction reduction{.order = WeightOrder(problem.layout)};
  int64_t end = -1;
  for (int64_t index = 0; index < geometry.taps(); ++index) {
    const auto tap = tap_at(geometry, index);
    const int32_t offset = window.tap_offset(tap);
    // A short strip leaves a gap after each plane.
    const bool starts_plane = tap[1] == 0 && tap[2] == 0;
    if (offset != end || starts_plane) {
      reduction.order.align(values_per_step(form));
      reduction.segments.push_back({offset, 0});
      reduction.places.push_back({reduction.order.size() / per_word, tap[1], 0});
    }
    reduction.order.add_tap(tap, geometry.inputs);
    end = offset + geometry.inputs * value_bytes(form);
    const int64_t words = round_up(reduction.order.size(), values_per_step(form)) / per_word;
    reduction.segments.back().words =
        static_cast<int32_t>(words - reduction.places.back().first_word);
    reduction.places.back().last_row = tap[1];
  }
  reduction.order.align(values_per_step(form));
  return reduction;
}

// Pixels of a strip that are multiplied and finished together, and the segments that they need.
struct Chunk {
  int64_t first_pixel;
  int64_t pixels;
  int64_t first_segment;
  int64_t end_segment;
};

// One output row, without the segments at either end that lie in the padding above or below.
Chunk row_chunk(const ConvGeometry& geometry, const Reduction& reduction, int64_t row) {
  const ConvAxis& height = geometry.height();
  const auto input_row = [&](int64_t k) {
    return row * height.stride + k * height.dilation - height.padding;
  };
  const auto& places = reduction.places;
  int64_t first = 0;
  int64_t end = std::ssize(places);
  while (first + 1 < end && input_row(places[first].last_row) < 0) ++first;
  while (first + 1 < end && input_row(places[end - 1].first_row) >= height.input) --end;
  return {0, geometry.width().output, first, end};
}

std::vector<Chunk> make_chunks(const ConvGeometry& geometry, const Reduction& reduction,
                               int64_t first_row, int64_t rows, bool skips_padding) {
  constexpr int64_t kLeastPixels = 6;
  std::vector<Chunk> runs;
  if (!skips_padding) {
    runs.push_back({0, rows * geometry.width().output, 0, std::ssize(reduction.segments)});
  }
  for (int64_t row = 0; skips_padding && row < rows; ++row) {
    Chunk next = row_chunk(geometry, reduction, first_row + row);
    next.first_pixel = row * next.pixels;
    if (runs.empty() ||
        (runs.back().pixels >= kLeastPixels && (runs.back().first_segment != next.first_segment ||
                                                runs.back().end_segment != next.end_segment))) {
      runs.push_back(next);
      continue;
    }
    runs.back().pixels += next.pixels;
    runs.back().first_segment = std::min(runs.back().first_segment, next.first_segment);
    runs.back().end_segment = std::max(runs.back().end_segment, next.end_segment);
  }
  std::vector<Chunk> chunks;
  for (const Chunk& run : runs) {
    const int64_t size =
        round_up(divide_up(run.pixels, divide_up(run.pixels, kChunkPixels)), kTileMultiple);
    for (int64_t done = 0; done < run.pixels; done += size) {
      chunks.push_back({run.first_pixel + done, std::min(size, run.pixels - done),
                        run.first_segment, run.end_segment});
    }
  }
  return chunks;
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
        reduction_(make_reduction(problem, variant.form, window_)),
        weights_(problem, variant.form, std::move(reduction_.order), schedule_.panels(),
                 std::to_integer<int32_t>(stager_.padding())),
        output_(problem, schedule_.panels()),
        staged_at_(scratch_.add(in_place_ ? 0 : window_.bytes())),
        sums_at_(scratch_.add(output_.sums_bytes(kChunkPixels))),
        cross_terms_at_(scratch_.add(crosses() ? std::ssize(windows_) * kWordBytes : 0)) {
    const ConvAxis& height = geometry_.height();
    const bool skips_padding = height.reads_padding() && geometry_.depth().kernel == 1 &&
                               stager_.padding() == std::byte{0} && !crosses();
    for (int64_t row = 0; row < height.output; row += schedule_.strip_rows()) {
      const int64_t rows = std::min(schedule_.strip_rows(), height.output - row);
      chunks_.push_back(make_chunks(geometry_, reduction_, row, rows, skips_padding));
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

  void run_task(const Task& task, const std::byte* weights) const {
    const std::byte* input = strip_input(task);
    const std::span<const int32_t> windows(windows_.data(), task.rows * geometry_.width().output);
    const std::span<const Segment> segments = reduction_.segments;
    auto* cross_terms = reinterpret_cast<int32_t*>(task.scratch + cross_terms_at_);
    Product product{.input = input, .windows = windows, .segments = segments};
    if (crosses()) multiplier_.find_cross_terms(product, cross_terms);

    for (const Panel& panel : task.panels) {
      if (geometry_.groups > 1) {
        product.input = input + panel.channel / geometry_.outputs * geometry_.inputs *
                                    value_bytes(variant_.form);
      }
      for (const Chunk& chunk : chunks_[task.strip]) {
        const Block output = output_.output_at(task.output, chunk.first_pixel, panel);
        const Block sums = output_.sums_for(panel, output, task.scratch + sums_at_);
        product.windows = windows.subspan(chunk.first_pixel, chunk.pixels);
        product.segments = segments.first(chunk.end_segment).subspan(chunk.first_segment);
        if (crosses()) product.cross_terms = cross_terms + chunk.first_pixel;
        product.sums = sums.data;
        product.sums_pitch = sums.pitch;
        weights_.select(weights, panel, reduction_.places[chunk.first_segment].first_word, product);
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
  std::vector<std::vector<Chunk>> chunks_;  // Of each strip.
  ScratchLayout scratch_;
  int64_t staged_at_;
  int64_t sums_at_;
  int64_t cross_terms_at_;
};

}  // namespace

Cycles estimate_direct(const Convolution& problem, const Variant& variant) {
  const ConvGeometry& geometry = problem.geometry;
  const Form form = variant.form;
  const bool crosses = form == Form::kCrossedPairs;
  const bool byte_weights = form == Form::kNarrowPairs || form == Form::kQuads;
  if ((byte_weights && problem.weight_zero_point != 0) || (crosses && geometry.groups > 1) ||
      ((crosses || form == Form::kQuads) && problem.input != Element::kInt8)) {
    return std::nullopt;
  }
  const Multiplier multiplier = multiplier_for(form);
  const bool taps_adjoin = geometry.groups == 1 && geometry.width().dilation == 1;
  const int64_t run = taps_adjoin ? geometry.width().kernel : 1;
  const int64_t segments = geometry.taps() / run;
  const auto words = static_cast<double>(
      segments * round_up(run * geometry.inputs, values_per_step(form)) / values_per_word(form));
  const auto vectors =
      static_cast<double>(geometry.groups * divide_up(geometry.outputs, multiplier.lanes));

  // Along the height, the top and bottom rows skip their padding.
  const ConvAxis& height = geometry.height();
  const double skipped =
      crosses || form == Form::kQuads
          ? 0
          : std::clamp(static_cast<double>(height.padding) / (height.kernel * height.output), 0.0,
                       0.5);
  double per_pixel = vectors * (words * (1 - skipped) * multiplier.cycles + 4);
  if (crosses) per_pixel += vectors / 2 + words / multiplier.lanes + 3.0 * segments + 4;
  // Widening narrow weights is felt only where few pixels share them.
  const int64_t pixels = geometry.output_pixels();
  const double widening = form == Form::kNarrowPairs ? vectors * words * 0.4 : 0;
  return per_pixel * pixels + widening + weight_traffic(static_cast<double>(weight_bytes(geometry, form)));
}

std::unique_ptr<Kernel> make_direct(const Convolution& problem, const Variant& variant) {
  if (!sums_fit_32_bits(problem)) return nullptr;
  return std::make_unique<DirectKernel>(problem, variant);
}

}  // namespace assay::kernels::conv
