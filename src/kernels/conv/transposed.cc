// The outputs that are equal modulo the stride form a phase. Each phase is an ordinary convolution
// with stride 1 and some of the taps, in reverse.
#include "kernels/conv/transposed.h"

#include <numeric>
#include <utility>
#include <vector>

#include "base/sizes.h"
#include "kernels/conv/variants/sequence.h"
#include "kernels/copy/strided_copy.h"

namespace assay::kernels {
namespace {

using conv::Sequence;

struct Phase {
  ConvAxis axis;
  int64_t first_output;
  int64_t first_tap;
  int64_t tap_step;
};

// Those that have both taps and outputs.
std::vector<Phase> phases_of(const ConvAxis& axis) {
  const int64_t common = std::gcd(axis.stride, axis.dilation);
  const int64_t period = axis.stride / common;
  std::vector<Phase> phases;
  for (int64_t tap = axis.kernel - 1; tap >= 0 && tap >= axis.kernel - period; --tap) {
    const int64_t reach = tap * axis.dilation - axis.padding;
    const int64_t padding = divide_down(reach, axis.stride);
    const int64_t first_output = reach - padding * axis.stride;
    if (first_output >= axis.output) continue;
    phases.push_back({{.input = axis.input,
                       .output = divide_up(axis.output - first_output, axis.stride),
                       .kernel = tap / period + 1,
                       .dilation = axis.dilation / common,
                       .padding = padding},
                      first_output,
                      tap,
                      -period});
  }
  return phases;
}

Convolution phase_problem(Convolution problem, const std::array<Phase, 3>& phase) {
  for (int i = 0; i < 3; ++i) {
    problem.geometry.axes[i] = phase[i].axis;
    problem.layout.start += phase[i].first_tap * problem.layout.taps[i];
    problem.layout.taps[i] *= phase[i].tap_step;
  }
  return problem;
}

// From a phase's dense result to its places in the output.
StridedCopy scatter(const ConvGeometry& geometry, const std::array<Phase, 3>& phase) {
  StridedCopy copy{.axes = std::vector<CopyAxis>(5)};
  int64_t source = geometry.output_channels();
  int64_t target = source;
  copy.axes[4] = {source, 1, 1};
  for (int i = 2; i >= 0; --i) {
    const int64_t outputs = phase[i].axis.output;
    copy.axes[i + 1] = {outputs, source, outputs > 1 ? target * geometry.axes[i].stride : 0};
    copy.target_offset += target * phase[i].first_output;
    source *= outputs;
    target *= geometry.axes[i].output;
  }
  copy.axes[0] = {geometry.batch, source, target};
  return copy;
}

// Sets every output to the result of one pixel that reads only padding.
bool add_fill(Sequence& sequence, const Convolution& problem, Sequence::Place temporary) {
  Convolution pixel = problem;
  pixel.geometry.batch = 1;
  pixel.geometry.axes.fill({.padding = 1});
  auto kernel = make_convolution(std::move(pixel));
  if (!kernel) return false;
  sequence.set_name("transposed_" + kernel->name());
  sequence.add(std::move(kernel), {Sequence::kInput}, temporary);
  const int64_t channels = problem.geometry.output_channels();
  const StridedCopy fill{
      .axes = {{problem.geometry.output_pixels(), 0, channels}, {channels, 1, 1}}};
  sequence.add(make_strided_copies({fill}, bytes_of(problem.output)), {temporary},
               Sequence::kOutput);
  return true;
}

}  // namespace

std::unique_ptr<Kernel> make_transposed_convolution(const Convolution& problem) {
  const ConvGeometry& geometry = problem.geometry;
  std::array<std::vector<Phase>, 3> phases;
  int64_t most_pixels = geometry.batch;  // Of one phase.
  int64_t reached_pixels = geometry.batch;
  for (int i = 0; i < 3; ++i) {
    phases[i] = phases_of(geometry.axes[i]);
    most_pixels *= divide_up(geometry.axes[i].output, geometry.axes[i].stride);
    int64_t reached = 0;
    for (const Phase& phase : phases[i]) reached += phase.axis.output;
    reached_pixels *= reached;
  }
  if (most_pixels == 0) return nullptr;
  if (most_pixels == geometry.output_pixels() && reached_pixels == most_pixels) {
    return make_convolution(phase_problem(problem, {phases[0][0], phases[1][0], phases[2][0]}));
  }

  auto sequence = std::make_unique<Sequence>();
  const int64_t element_bytes = bytes_of(problem.output);
  const auto dense =
      sequence->add_temporary(most_pixels * geometry.output_channels() * element_bytes);
  if (reached_pixels < geometry.output_pixels() && !add_fill(*sequence, problem, dense))
    return nullptr;
  for (const Phase& depth : phases[0]) {
    for (const Phase& height : phases[1]) {
      for (const Phase& width : phases[2]) {
        auto kernel = make_convolution(phase_problem(problem, {depth, height, width}));
        if (!kernel) return nullptr;
        sequence->set_name("transposed_" + kernel->name());
        sequence->add(std::move(kernel), {Sequence::kInput}, dense);
        sequence->add(
            make_strided_copies({scatter(geometry, {depth, height, width})}, element_bytes),
            {dense}, Sequence::kOutput);
      }
    }
  }
  return sequence;
}

}  // namespace assay::kernels
