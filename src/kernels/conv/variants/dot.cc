// Convolution with so few output channels that the lanes are better spent on the window.
#include <vector>

#include "base/sizes.h"
#include "kernels/conv/strips/strip_input.h"
#include "kernels/conv/strips/window_runs.h"
#include "kernels/conv/variants/strip_kernel.h"

namespace assay::kernels::conv {
namespace {

Schedule::Wishes dot_wishes(const Convolution& problem, const Variant& variant) {
  return {.rows = (16 << 10) / staged_row_bytes(problem.geometry, variant.form),
          .row_multiple = 1,
          .cycles = *estimate_dot(problem, variant),
          .split_panels = false};
}

// One output channel after the other.
AlignedBytes pack_rows(const Convolution& problem, Form form, WeightOrder order) {
  const Packer packer(problem, form, std::move(order));
  const int64_t channel_bytes = packer.words() * kWordBytes;
  AlignedBytes rows = allocate(problem.geometry.outputs * channel_bytes);
  for (int64_t channel = 0; channel < problem.geometry.outputs; ++channel) {
    packer.pack_channel(problem.weights, channel, rows.get() + channel * channel_bytes);
  }
  return rows;
}

class DotKernel final : public StripKernel {
 public:
  DotKernel(const Convolution& problem, const Variant& variant, const Multiplier& multiplier)
      : StripKernel(problem, variant, make_panels(1, problem.geometry.outputs, multiplier.lanes),
                    dot_wishes(problem, variant)),
        dot_(multiplier.dot),
        input_(problem, variant.form, schedule_.strip_rows(), scratch_),
        runs_(problem, variant.form, input_.window()),
        bias_(panel().lanes * kWordBytes),
        sums_at_(scratch_.add(output_.sums_bytes(kChunkPixels))) {
    WeightOrder order = runs_.take_order();
    const Recipe recipe = recipe_of("rows", problem, variant.form, order, schedule_.panels());
    channels_ = share(problem.shelf, recipe,
                      [&] { return pack_rows(problem, variant.form, std::move(order)); });
    pack_bias(problem, panel(), bias_.data());
  }

 private:
  const Panel& panel() const { return schedule_.panels().front(); }

  void run_task(const Task& task, const std::byte* /*weights*/) const override {
    const std::span<const int32_t> windows = input_.windows(task.rows);
    Product product{.input = input_.read(task),
                    .segments = runs_.segments(),
                    .weights = channels_->get(),
                    .initial = bias_.data(),
                    .sums = task.scratch + sums_at_,
                    .sums_pitch = panel().lanes * kWordBytes};
    for (int64_t first = 0; first < std::ssize(windows); first += kChunkPixels) {
      const int64_t pixels = std::min(kChunkPixels, std::ssize(windows) - first);
      product.windows = windows.subspan(first, pixels);
      schedule_.poll();
      dot_(product, panel().count);
      output_.finish(panel(), {product.sums, product.sums_pitch}, pixels,
                     output_.output_at(task.output, first, panel()));
    }
  }

  DotLoop dot_;
  StripInput input_;
  WindowRuns runs_;
  std::shared_ptr<const AlignedBytes> channels_;
  std::vector<std::byte> bias_;
  int64_t sums_at_;
};

}  // namespace

Cycles estimate_dot(const Convolution& problem, const Variant& variant) {
  const ConvGeometry& geometry = problem.geometry;
  const int64_t lanes = multiplier_for(variant.form).lanes;
  if (geometry.groups != 1 || geometry.outputs >= lanes || problem.weights == nullptr) {
    return std::nullopt;
  }
  const WindowSize size(geometry, variant.form);
  const auto vectors = static_cast<double>(geometry.outputs * divide_up(size.words, lanes));
  const auto overhead = static_cast<double>(geometry.outputs * (3 * size.segments + 8));
  return (vectors + overhead) * static_cast<double>(geometry.output_pixels()) +
         weight_traffic(problem, vectors * static_cast<double>(lanes * kWordBytes));
}

std::unique_ptr<Kernel> make_dot(const Convolution& problem, const Variant& variant) {
  if (!sums_fit_32_bits(problem)) return nullptr;
  return std::make_unique<DotKernel>(problem, variant, multiplier_for(variant.form));
}

}  // namespace assay::kernels::conv
