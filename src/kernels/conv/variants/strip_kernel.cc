#include "kernels/conv/variants/strip_kernel.h"

#include <utility>

namespace assay::kernels::conv {

StripKernel::StripKernel(const Convolution& problem, const Variant& variant,
                         std::vector<Panel> panels, const Schedule::Wishes& wishes)
    : variant_(variant),
      geometry_(problem.geometry),
      schedule_(problem, std::move(panels), wishes),
      output_(problem, schedule_.panels()),
      residual_(problem.residual) {}

size_t StripKernel::scratch_bytes() const {
  return threads_bytes() + (weights_ ? weights_->scratch_bytes() : 0);
}

void StripKernel::add_residual(const Arguments& arguments, std::byte* output,
                               int64_t pixels) const {
  const int64_t offset = output - static_cast<std::byte*>(arguments.outputs[0]);
  residual_(output, static_cast<const std::byte*>(arguments.inputs.back()) + offset,
            pixels * geometry_.output_channels());
}

void StripKernel::run(const Arguments& arguments) const {
  const std::byte* weights =
      weights_ ? weights_->prepare(arguments, arguments.scratch + threads_bytes()) : nullptr;
  const bool strip_by_strip = residual_ && !schedule_.splits_panels();
  schedule_.run(arguments, scratch_.bytes(), [&](const Task& task) {
    run_task(task, weights);
    if (strip_by_strip) add_residual(arguments, task.output, task.rows * geometry_.width().output);
  });
  if (residual_ && !strip_by_strip) {
    add_residual(arguments, static_cast<std::byte*>(arguments.outputs[0]),
                 geometry_.output_pixels());
  }
}

}  // namespace assay::kernels::conv
