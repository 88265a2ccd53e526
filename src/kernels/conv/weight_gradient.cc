// The gradient by the weights is itself a convolution of the input, in which batch and input
// channels trade places, as do stride and dilation. Its weights are the output's gradient.
#include "kernels/conv/weight_gradient.h"

#include <utility>

#include "kernels/conv/convolution.h"
#include "kernels/conv/variants/sequence.h"
#include "kernels/copy/strided_copy.h"

namespace assay::kernels {

std::unique_ptr<Kernel> make_weight_gradient(const ConvGeometry& forward, Element input,
                                             Element output, int threads) {
  using conv::Sequence;
  Convolution problem{.geometry = forward, .input = input, .output = output, .threads = threads};
  ConvGeometry& geometry = problem.geometry;
  std::swap(geometry.batch, geometry.inputs);
  problem.layout = {.group = forward.outputs, .output = 1, .input = forward.output_channels()};
  for (int i = 2; i >= 0; --i) {
    ConvAxis& axis = geometry.axes[i];
    std::swap(axis.output, axis.kernel);
    std::swap(axis.stride, axis.dilation);
    problem.layout.taps[i] = problem.layout.input;
    problem.layout.input *= axis.kernel;
  }
  auto kernel = make_convolution(problem);
  if (!kernel) return nullptr;

  const int64_t images = forward.batch;
  const int64_t inputs = forward.inputs;
  const int64_t places = forward.input_pixels() / images * forward.groups;
  const StridedCopy swap_inputs{.axes = {{inputs, 1, places * images},
                                         {places, inputs, images},
                                         {images, places * inputs, 1}}};
  const int64_t taps = forward.taps();
  const int64_t channels = forward.output_channels();
  const StridedCopy swap_results{.axes = {{channels, 1, taps * inputs},
                                          {taps, channels, inputs},
                                          {inputs, taps * channels, 1}}};

  auto sequence = std::make_unique<Sequence>();
  sequence->set_name("weight_gradient_" + kernel->name());
  const auto swapped = sequence->add_temporary(inputs * places * images * bytes_of(input));
  const auto results = sequence->add_temporary(inputs * taps * channels * bytes_of(output));
  sequence->add(make_strided_copies({swap_inputs}, bytes_of(input)), {Sequence::kInput}, swapped);
  sequence->add(std::move(kernel), {swapped}, results);
  sequence->add(make_strided_copies({swap_results}, bytes_of(output)), {results},
                Sequence::kOutput);
  return sequence;
}

}  // namespace assay::kernels
