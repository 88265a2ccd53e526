// 3x3 convolution by Winograd's method. A dilated one is the same with tiles whose
// pixels lie a dilation apart. A larger window is cut into blocks of 3x3, filled up with zeros,
// whose inputs count as further channels.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "base/sizes.h"
#include "kernels/conv/loops/winograd_transforms.h"
#include "kernels/conv/strips/stager.h"
#include "kernels/conv/variants/strip_kernel.h"

namespace assay::kernels::conv {
namespace {

constexpr int64_t kMostBlocks = 4;

int64_t count_tiles(int64_t outputs, int64_t dilation, int64_t tile) {
  const int64_t block = tile * dilation;
  return outputs / block * dilation + std::min(outputs % block, dilation);
}

// The first output of tile number `index` along an axis.
int64_t tile_origin(int64_t index, int64_t dilation, int64_t tile) {
  return index / dilation * tile * dilation + index % dilation;
}

// The outputs that the tiles over `outputs` reach, the excess included.
int64_t covered(int64_t outputs, int64_t dilation, int64_t tile) {
  return tile_origin(count_tiles(outputs, dilation, tile) - 1, dilation, tile) +
         (tile - 1) * dilation + 1;
}

// The first tap of each block.
std::vector<std::array<int64_t, 3>> blocks_of(const ConvGeometry& geometry) {
  std::vector<std::array<int64_t, 3>> blocks;
  for (int64_t row = 0; row < geometry.height().kernel; row += 3) {
    for (int64_t column = 0; column < geometry.width().kernel; column += 3)
      blocks.push_back({0, row, column});
  }
  return blocks;
}

int64_t count_blocks(const ConvGeometry& geometry) {
  return divide_up(geometry.height().kernel, 3) * divide_up(geometry.width().kernel, 3);
}

// Of one block.
int64_t words_of(const Convolution& problem, const Variant& variant) {
  return divide_up(problem.geometry.inputs, values_per_word(variant.form));
}

int64_t winograd_weight_bytes(const Convolution& problem, const Variant& variant) {
  return variant.winograd.positions() * count_blocks(problem.geometry) *
         words_of(problem, variant) * kWordBytes * problem.geometry.outputs;
}

Schedule::Wishes winograd_wishes(const Convolution& problem, const Variant& variant) {
  const ConvAxis& height = problem.geometry.height();
  const ConvAxis& width = problem.geometry.width();
  const int64_t block_tiles =
      height.dilation * count_tiles(width.output, width.dilation, variant.winograd.tile);
  // Every strip reads all weights, so heavy weights call for many tiles.
  const int64_t weights = winograd_weight_bytes(problem, variant);
  const int64_t tiles = weights < 256 << 10 ? 12 : (weights < 1 << 20 ? 24 : 48);
  const int64_t block_rows = variant.winograd.tile * height.dilation;
  return {.rows = divide_up(tiles, block_tiles) * block_rows,
          .row_multiple = block_rows,
          .cycles = *estimate_winograd(problem, variant),
          .split_panels = problem.geometry.output_pixels() <
                          24 * variant.winograd.tile * variant.winograd.tile * problem.threads};
}

Window make_window(const Convolution& problem, const Variant& variant, int64_t rows) {
  ConvGeometry geometry = problem.geometry;
  for (ConvAxis& axis : std::span(geometry.axes).last(2)) axis.kernel = round_up(axis.kernel, 3);
  ConvAxis& width = geometry.axes[2];
  width.output = covered(width.output, width.dilation, variant.winograd.tile);
  return Window::staged(geometry, covered(rows, geometry.height().dilation, variant.winograd.tile),
                        geometry.inputs * value_bytes(variant.form));
}

std::vector<WinogradTile> make_tiles(const ConvGeometry& geometry, const Window& window,
                                     int64_t rows, int64_t tile) {
  const int64_t columns = geometry.width().output;
  const int64_t down = geometry.height().dilation;
  const int64_t across = geometry.width().dilation;
  std::vector<WinogradTile> tiles;
  for (int64_t i = 0; i < count_tiles(rows, down, tile); ++i) {
    for (int64_t j = 0; j < count_tiles(columns, across, tile); ++j) {
      const int64_t y = tile_origin(i, down, tile);
      const int64_t x = tile_origin(j, across, tile);
      tiles.push_back({static_cast<int32_t>((y * window.axes[1].pitch + x * window.axes[2].pitch) *
                                            geometry.width().stride),
                       static_cast<int32_t>(y * columns + x),
                       static_cast<int16_t>(std::min(tile, divide_up(rows - y, down))),
                       static_cast<int16_t>(std::min(tile, divide_up(columns - x, across)))});
    }
  }
  return tiles;
}

alignas(kAlignment) constexpr std::byte kZeros[kMostPanelLanes * kWordBytes] = {};

void add_sums(Block from, int64_t pixels, int64_t lanes, Block to) {
  for (int64_t pixel = 0; pixel < pixels; ++pixel) {
    const auto* more = reinterpret_cast<const uint32_t*>(from.data + pixel * from.pitch);
    auto* sums = reinterpret_cast<uint32_t*>(to.data + pixel * to.pitch);
    std::transform(sums, sums + lanes, more, sums, std::plus());
  }
}

std::vector<Segment> split_words(int64_t words, int64_t count) {
  std::vector<Segment> parts;
  for (int64_t part = 0; part < count; ++part) {
    const int64_t first = words * part / count;
    parts.push_back({static_cast<int32_t>(first * kWordBytes),
                     static_cast<int32_t>(words * (part + 1) / count - first)});
  }
  return parts;
}

WeightOrder winograd_weight_order(const Convolution& problem, Form form) {
  WeightOrder order(problem.layout);
  const ConvGeometry& geometry = problem.geometry;
  const auto blocks = blocks_of(geometry);
  for (int64_t index = 0; index < 9; ++index) {
    for (const auto& [plane, row, column] : blocks) {
      const std::array tap = {plane, row + index / 3, column + index % 3};
      if (tap[1] < geometry.height().kernel && tap[2] < geometry.width().kernel) {
        order.add_tap(tap, geometry.inputs);
      } else {
        order.add_zeros(geometry.inputs);
      }
      order.align(values_per_word(form));
    }
  }
  return order;
}

class WinogradKernel final : public StripKernel {
 public:
  /// Each of `parts` is a run of the input's words, whose sums are transformed on their own.
  /// A window of several blocks has only one.
  WinogradKernel(const Convolution& problem, const Variant& variant, std::vector<Segment> parts)
      : StripKernel(problem, variant,
                    make_panels(1, problem.geometry.outputs, multiplier_for(variant.form).lanes),
                    winograd_wishes(problem, variant)),
        multiplier_(multiplier_for(variant.form)),
        transforms_(winograd_transforms(variant.winograd, problem.is_float())),
        window_(make_window(problem, variant, schedule_.strip_rows())),
        stager_(problem, variant.form, window_),
        tiles_(make_tiles(geometry_, window_, schedule_.strip_rows(), variant.winograd.tile)),
        last_tiles_(make_tiles(geometry_, window_,
                               (geometry_.height().output - 1) % schedule_.strip_rows() + 1,
                               variant.winograd.tile)),
        parts_(std::move(parts)),
        words_(count_blocks(geometry_) * words_of(problem, variant)),
        tile_bytes_(round_up(words_of(problem, variant), multiplier_.lanes) * kWordBytes),
        panel_bytes_(2 * multiplier_.lanes * kWordBytes * (1 + positions() * words_)),
        staged_at_(scratch_.add(window_.bytes())),
        inputs_at_(scratch_.add(count_blocks(geometry_) * block_pitch())),
        products_at_(
            scratch_.add(positions() * position_pitch(2 * multiplier_.lanes * kWordBytes))),
        sums_at_(scratch_.add(strip_sums_bytes())),
        part_sums_at_(scratch_.add(parts_.size() > 1 ? strip_sums_bytes() : 0)) {
    for (size_t i = 0; i < tiles_.size(); ++i) {
      tile_offsets_.push_back(static_cast<int32_t>(i * tile_bytes_));
    }
    for (const auto& tap : blocks_of(geometry_)) block_offsets_.push_back(window_.tap_offset(tap));
    WeightOrder order = winograd_weight_order(problem, variant.form);
    Recipe recipe = recipe_of("transformed", problem, variant.form, order, schedule_.panels());
    recipe.add(variant.winograd);
    transformed_ =
        share(problem.shelf, recipe, [&] { return transform(problem, std::move(order)); });
  }

 private:
  int64_t positions() const { return variant_.winograd.positions(); }

  int64_t strip_sums_bytes() const {
    return output_.sums_bytes(schedule_.strip_rows() * geometry_.width().output);
  }

  // An odd number of cache lines, so that a tile's positions do not compete for one set.
  int64_t position_pitch(int64_t tile_bytes) const {
    return round_up(std::ssize(tiles_) * tile_bytes, kAlignment) | kAlignment;
  }

  int64_t block_pitch() const { return positions() * position_pitch(tile_bytes_); }

  // Each panel has its bias, and then its weights position by position.
  AlignedBytes transform(const Convolution& problem, WeightOrder order) const {
    const Packer packer(problem, variant_.form, std::move(order));
    const AlignedBytes taps = allocate(packer.words() * kWordBytes * 2 * multiplier_.lanes);
    AlignedBytes transformed = allocate(panel_bytes_ * std::ssize(schedule_.panels()));
    for (const Panel& panel : schedule_.panels()) {
      std::byte* to = transformed.get() + panel.index * panel_bytes_;
      pack_bias(problem, panel, to);
      packer.pack(problem.weights, panel, taps.get());
      transforms_.weights(taps.get(), words_ * panel.lanes * kWordBytes,
                          to + panel.lanes * kWordBytes);
      poll_interrupt();
    }
    return transformed;
  }

  void run_task(const Task& task, const std::byte* /*weights*/) const override {
    const std::span<const WinogradTile> tiles =
        task.rows == schedule_.strip_rows() ? tiles_ : last_tiles_;
    const int64_t down = geometry_.height().dilation;
    const int64_t across = geometry_.width().dilation;
    const int64_t columns = geometry_.width().output;
    const Grid staged{task.scratch + staged_at_, down * window_.axes[1].pitch,
                      across * window_.axes[2].pitch};
    const Transformed inputs{task.scratch + inputs_at_, position_pitch(tile_bytes_), tile_bytes_};
    stager_.stage(task, covered(task.rows, down, variant_.winograd.tile), staged.data);
    for (int64_t block = 0; block < std::ssize(block_offsets_); ++block) {
      transforms_.inputs(
          {staged.data + block_offsets_[block], staged.row_pitch, staged.column_pitch}, tiles,
          {inputs.data + block * block_pitch(), inputs.position_pitch, inputs.tile_pitch});
    }

    for (const Panel& panel : task.panels) {
      const int64_t lane_bytes = panel.lanes * kWordBytes;
      const std::byte* bias = transformed_->get() + panel.index * panel_bytes_;
      const Transformed products{task.scratch + products_at_, position_pitch(lane_bytes),
                                 lane_bytes};
      const auto sum_part = [&](const Segment& part, const std::byte* initial, Block sums) {
        multiply(inputs, part, bias + lane_bytes, panel, tiles.size(), products);
        transforms_.outputs(products, tiles, initial,
                            {sums.data, down * columns * sums.pitch, across * sums.pitch},
                            sums.pitch);
      };
      const Block output = output_.output_at(task.output, 0, panel);
      const Block sums = output_.sums_for(panel, output, task.scratch + sums_at_);
      sum_part(parts_.front(), bias, sums);
      for (const Segment& part : std::span(parts_).subspan(1)) {
        const Block more{task.scratch + part_sums_at_, lane_bytes};
        sum_part(part, kZeros, more);
        add_sums(more, task.rows * columns, panel.lanes, sums);
      }
      output_.finish(panel, sums, task.rows * columns, output);
      schedule_.poll();
    }
  }

  void multiply(Transformed inputs, const Segment& part, const std::byte* weights,
                const Panel& panel, size_t tiles, Transformed products) const {
    std::array<Segment, kMostBlocks> segments;
    for (int64_t block = 0; block < std::ssize(block_offsets_); ++block)
      segments[block] = {static_cast<int32_t>(part.offset + block * block_pitch()), part.words};
    Product product{.input = inputs.data,
                    .windows = {tile_offsets_.data(), tiles},
                    .segments = {segments.data(), block_offsets_.size()},
                    .weights = weights + part.offset * panel.lanes,
                    .initial = kZeros,
                    .sums = products.data,
                    .sums_pitch = products.tile_pitch};
    for (int64_t position = 0; position < positions(); ++position) {
      multiplier_.multiply[panel.vectors - 1](product);
      product.input += inputs.position_pitch;
      product.weights += words_ * panel.lanes * kWordBytes;
      product.sums += products.position_pitch;
    }
  }

  Multiplier multiplier_;
  WinogradTransforms transforms_;
  Window window_;
  Stager stager_;
  std::vector<WinogradTile> tiles_;
  std::vector<WinogradTile> last_tiles_;  // Of the last strip, which may be short.
  std::vector<int32_t> tile_offsets_;
  std::vector<int32_t> block_offsets_;  // In a staged window.
  std::vector<Segment> parts_;
  int64_t words_;  // Of all blocks.
  int64_t tile_bytes_;
  int64_t panel_bytes_;
  std::shared_ptr<const AlignedBytes> transformed_;
  int64_t staged_at_;
  int64_t inputs_at_;
  int64_t products_at_;
  int64_t sums_at_;
  int64_t part_sums_at_;
};

// The transforms would spread an infinity or a NaN over a whole tile, and could overflow where the
// plain sum does not. Inputs that hold such values take the direct kernel.
class GuardedKernel final : public Kernel {
 public:
  GuardedKernel(const Convolution& problem, const Variant& variant, std::unique_ptr<Kernel> direct)
      : winograd_(problem, variant, split_words(words_of(problem, variant), 1)),
        direct_(std::move(direct)),
        are_moderate_(moderation_test(problem.input)),
        elements_(problem.geometry.input_pixels() * problem.geometry.inputs) {}

  std::string name() const override { return winograd_.name(); }

  size_t scratch_bytes() const override {
    return std::max(winograd_.scratch_bytes(), direct_->scratch_bytes());
  }

  void run(const Arguments& arguments) const override {
    if (are_moderate_(arguments.inputs[0], elements_)) {
      winograd_.run(arguments);
    } else {
      direct_->run(arguments);
    }
  }

 private:
  WinogradKernel winograd_;
  std::unique_ptr<Kernel> direct_;
  ModerationTest are_moderate_;
  int64_t elements_;
};

bool has_moderate_weights(const Convolution& problem) {
  const std::span<const std::byte> weights = weight_memory(problem);
  return keep(problem.shelf, recipe_of("moderate", problem), [&] {
    return moderation_test(problem.input)(weights.data(),
                                          std::ssize(weights) / bytes_of(problem.input));
  });
}

// With stride 1, before its last shift, a result is 4 or 64 times as large, and must fit int32.
bool part_fits(Convolution problem, const Variant& variant, const Segment& part) {
  if (variant.winograd.stride == 2) return true;
  const int64_t first = part.offset / value_bytes(variant.form);
  problem.layout.start += first * problem.layout.input;
  problem.geometry.inputs =
      std::min(problem.geometry.inputs - first, part.words * values_per_word(variant.form));
  return largest_sum(problem) < (variant.winograd.tile == 2 ? 1 << 29 : 1 << 25);
}

bool winograd_applies(const Convolution& problem, const Variant& variant) {
  const ConvGeometry& geometry = problem.geometry;
  // The error of floats is tested for one block alone, and offsets into several must fit 32 bits.
  const bool takes_blocks = !problem.is_float() && variant.winograd.stride == 1 &&
                            geometry.width().output * round_up(geometry.inputs, 64) <= 1 << 20;
  const int64_t longest = takes_blocks ? 6 : 3;
  const auto suits = [&](const ConvAxis& axis) {
    return axis.kernel >= 3 && axis.kernel <= longest && axis.stride == variant.winograd.stride &&
           axis.dilation <= (axis.stride == 1 ? 16 : 1);
  };
  if (!suits(geometry.height()) || !suits(geometry.width()) || geometry.depth().kernel != 1 ||
      geometry.groups != 1 || geometry.inputs > 1 << 14 || problem.weights == nullptr) {
    return false;
  }
  // TOSA's allowance for error grows with the channels, and the transforms' error does not.
  if (problem.is_float())
    return !problem.local_bound && geometry.inputs >= (variant.winograd.tile == 2 ? 8 : 32);
  // The larger transform multiplies a weight by up to 144, and the product must fit int16.
  return problem.input == Element::kInt8 && problem.sum_bits == 32 &&
         (variant.winograd.tile == 2 ||
          (128 + std::abs(problem.weight_zero_point)) * 144 <= INT16_MAX);
}

}  // namespace

Cycles estimate_winograd(const Convolution& problem, const Variant& variant) {
  if (!winograd_applies(problem, variant)) return std::nullopt;
  const ConvGeometry& geometry = problem.geometry;
  const Multiplier multiplier = multiplier_for(variant.form);
  const auto tiles = static_cast<double>(
      geometry.batch * geometry.depth().output *
      count_tiles(geometry.height().output, geometry.height().dilation, variant.winograd.tile) *
      count_tiles(geometry.width().output, geometry.width().dilation, variant.winograd.tile));
  const int64_t words = words_of(problem, variant);
  const auto blocks = static_cast<double>(count_blocks(geometry));
  const auto input_vectors = static_cast<double>(divide_up(words, multiplier.lanes));
  const auto vectors = static_cast<double>(divide_up(geometry.outputs, multiplier.lanes));
  // The transforms wait on the caches, and so for longer with wider vectors.
  const double transform = 2.0 + static_cast<double>(divide_up(multiplier.lanes, 8));
  const double per_position = blocks * input_vectors * transform +
                              vectors * (blocks * words * multiplier.cycles + transform + 1);
  return tiles * variant.winograd.positions() * per_position +
         vectors * 3 * geometry.output_pixels() +
         weight_traffic(problem, static_cast<double>(winograd_weight_bytes(problem, variant)));
}

std::unique_ptr<Kernel> make_winograd(const Convolution& problem, const Variant& variant) {
  if (problem.is_float()) {
    if (!has_moderate_weights(problem)) return nullptr;
    return std::make_unique<GuardedKernel>(problem, variant,
                                           make_convolution(problem, "direct_float"));
  }
  const int64_t most_parts = count_blocks(problem.geometry) == 1 ? 8 : 1;
  for (int64_t count = 1; count <= most_parts; count *= 2) {
    std::vector<Segment> parts = split_words(words_of(problem, variant), count);
    const auto fits = [&](const Segment& part) { return part_fits(problem, variant, part); };
    if (std::ranges::all_of(parts, fits)) {
      return std::make_unique<WinogradKernel>(problem, variant, std::move(parts));
    }
  }
  return nullptr;
}

}  // namespace assay::kernels::conv
