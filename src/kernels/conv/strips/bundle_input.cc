#include "kernels/conv/strips/bundle_input.h"

#include <algorithm>
#include <bit>

#include "base/sizes.h"
#include "kernels/conv/weights/packing.h"

namespace assay::kernels::conv {
namespace {

constexpr int32_t kNoOutput = INT32_MAX;

// Measured on Zen 3, for a pixel by a panel of two vectors.
constexpr double kCyclesOfWord[kBundleSizes] = {1.86, 1.64, 1.54};
constexpr double kCyclesOfWordInPairs = 2.6;

// Its splitting and listing serve all panels.
constexpr double cycles_of_repair(int words, double panels) {
  return 7 + 1.6 * words + 24 / panels;
}

template <class T>
T* place(const Task& task, int64_t at) {
  return reinterpret_cast<T*>(task.scratch + at);
}

std::vector<int8_t> half_weights(const Convolution& problem) {
  std::vector<int8_t> halves(round_up(problem.geometry.inputs, kBlockBytes));
  std::ranges::transform(largest_weights(problem), halves.begin(),
                         [](uint8_t largest) { return static_cast<int8_t>((largest + 1) / 2); });
  return halves;
}

}  // namespace

BundleInput::BundleInput(const Convolution& problem, int64_t rows, ScratchLayout& scratch)
    : loops_(*bundle_loops(has_signed_inputs(problem))),
      sizes_(bundle_sizes(has_signed_inputs(problem))),
      panels_(static_cast<double>(problem.geometry.outputs) / (2 * kBlockWords)),
      channels_(problem.geometry.inputs),
      words_(divide_up(channels_, kWordBytes)),
      pitch_(round_up(channels_, kBlockBytes)),
      is_pointwise_(problem.geometry.is_pointwise()),
      zero_point_(problem.input_zero_point),
      excess_factor_(problem.weight_zero_point + (has_signed_inputs(problem) ? 128 : 0)),
      window_(Window::staged(problem.geometry, rows, channels_)),
      stager_(problem, Form::kQuads, window_) {
  const Window in_pixels = Window::staged(problem.geometry, rows, 1);
  const int64_t pixels = in_pixels.bytes();
  starts_ = in_pixels.pixel_offsets(rows);
  output_at_.assign(pixels, kNoOutput);
  for (int32_t output = 0; output < std::ssize(starts_); ++output) {
    output_at_[starts_[output]] = output;
    windows_.push_back(static_cast<int32_t>(starts_[output] * pitch_));
  }
  for (int64_t tap = 0; tap < problem.geometry.taps(); ++tap) {
    taps_.push_back(in_pixels.tap_offset(tap_at(problem.geometry, tap)));
    tap_offsets_.push_back(static_cast<int32_t>(taps_.back() * pitch_));
  }
  if (!has_signed_inputs(problem)) {
    half_weights_ = keep(problem.weights != nullptr ? problem.shelf : nullptr,
                         recipe_of("half weights", problem), [&] { return half_weights(problem); });
  }

  const int64_t blocks = pitch_ / kBlockBytes;
  most_repairs_ = std::min<int64_t>(std::ssize(starts_) * std::ssize(taps_) * blocks, 1 << 16);
  copy_at_ = scratch.add(is_pointwise_ ? 0 : window_.bytes());
  low_at_ = scratch.add(pixels * pitch_);
  high_at_ = scratch.add(pixels * pitch_);
  totals_at_ = scratch.add(pixels * kWordBytes);
  excess_at_ = scratch.add(std::ssize(starts_) * kWordBytes);
  loud_at_ = scratch.add(pixels * blocks * sizeof(LoudBlock));
  repairs_at_ = scratch.add((most_repairs_ + 1 + kBlockWords * taps_.size()) * sizeof(Repair));
  for (const int64_t part : {int64_t{0}, high_at_ - low_at_}) {
    for (const int32_t tap : tap_offsets_)
      pair_segments_.push_back({static_cast<int32_t>(part + tap), static_cast<int32_t>(words_)});
  }
}

BytePixels BundleInput::pixels_of(const Task& task) const {
  const auto& [depth, height, width] = window_.axes;
  const int64_t count = height.positions(task.rows) * width.extent;
  const auto zero_point = static_cast<uint8_t>(zero_point_ - INT8_MIN);
  if (is_pointwise_) {
    const int64_t row = task.plane * height.source.input + task.first_row;
    const std::byte* data = task.image + row * height.pitch;
    return {data,      data + count * channels_, count, channels_, half_weights_.data(), 0x80,
            zero_point};
  }
  std::byte* copy = task.scratch + copy_at_;
  stager_.stage(task, task.rows, copy);
  return {
      copy,      copy + count * channels_ + kBlockBytes, count, channels_, half_weights_.data(), 0,
      zero_point};
}

std::optional<int> BundleInput::choose_size(const BytePixels& pixels) const {
  constexpr int64_t kSampledBlocks = 32;
  const int64_t step =
      std::min(std::max<int64_t>(pixels.count * pitch_ / (kSampledBlocks * kBlockBytes), 9) | 1,
               pixels.count);
  const std::array loud_words = loops_.count_loud_words(pixels, step);
  const auto words = static_cast<double>(divide_up(pixels.count - step / 2, step) * words_);
  std::optional<int> best;
  double least = words * kCyclesOfWordInPairs;
  for (int size = 0; size < sizes_ && (size == 0 || bundle_words(size - 1) < words_); ++size) {
    const int32_t repairs = loud_words[size] / bundle_words(size);
    const double cycles =
        words * kCyclesOfWord[size] + repairs * cycles_of_repair(bundle_words(size), panels_);
    if (cycles < least) best = size, least = cycles;
  }
  return best;
}

std::optional<std::span<const Repair>> BundleInput::list_repairs(std::span<const LoudBlock> loud,
                                                                 int size, int64_t outputs,
                                                                 Repair* repairs) const {
  constexpr unsigned kFirstWords[kBundleSizes] = {0x55, 0x11, 0x01};
  Repair* end = repairs;
  for (const LoudBlock& block : loud) {
    for (unsigned firsts = block.words & kFirstWords[size]; firsts != 0; firsts &= firsts - 1) {
      const int64_t word = block.block * kBlockWords + std::countr_zero(firsts);
      Repair repair{
          .offset = static_cast<int32_t>(block.pixel * pitch_ + word * kWordBytes),
          .words = static_cast<int32_t>(std::min<int64_t>(bundle_words(size), words_ - word)),
          .first_weight = static_cast<int32_t>(word)};
      for (const int32_t tap : taps_) {
        if (tap > block.pixel) break;
        repair.pixel = output_at_[block.pixel - tap];
        *end = repair;
        end += repair.pixel < outputs ? 1 : 0;
        repair.first_weight += static_cast<int32_t>(words_);
      }
    }
    if (end - repairs > most_repairs_) return std::nullopt;
  }
  return std::span(repairs, end);
}

void BundleInput::find_excess(const int32_t* totals, int64_t outputs, int32_t* excess) const {
  const auto factor = static_cast<uint32_t>(excess_factor_);  // Sums wrap.
  if (is_pointwise_) {
    std::transform(totals, totals + outputs, excess, [=](int32_t total) { return total * factor; });
    return;
  }
  for (int64_t output = 0; output < outputs; ++output) {
    uint32_t total = 0;
    for (const int32_t tap : taps_) total += totals[starts_[output] + tap];
    excess[output] = static_cast<int32_t>(total * factor);
  }
}

BundleInput::Staged BundleInput::stage(const Task& task) const {
  const BytePixels pixels = pixels_of(task);
  const int64_t outputs = task.rows * window_.axes[2].source.output;
  const StagedBundles to{task.scratch + low_at_, task.scratch + high_at_,
                         excess_factor_ != 0 ? place<int32_t>(task, totals_at_) : nullptr,
                         place<LoudBlock>(task, loud_at_)};
  Staged staged{nullptr,
                {.low = to.low,
                 .high = to.high,
                 .windows = std::span(windows_).first(outputs),
                 .taps = tap_offsets_,
                 .words = words_}};
  std::optional<std::span<const Repair>> repairs;
  if (const std::optional<int> size = choose_size(pixels)) {
    const int64_t loud = loops_.stage[*size](pixels, to);
    repairs =
        list_repairs({to.loud, to.loud + loud}, *size, outputs, place<Repair>(task, repairs_at_));
    if (repairs) staged.multiply = &loops_.multiply[*size];
  }
  if (!repairs) {
    loops_.stage_pairs(pixels, to);
    return staged;
  }
  staged.product.repairs = *repairs;
  if (to.totals != nullptr) {
    find_excess(to.totals, outputs, place<int32_t>(task, excess_at_));
    staged.product.excess = place<int32_t>(task, excess_at_);
  }
  return staged;
}

}  // namespace assay::kernels::conv
