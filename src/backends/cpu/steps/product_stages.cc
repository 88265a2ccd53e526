#include "backends/cpu/steps/product_stages.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backends/cpu/steps/elements.h"
#include "backends/cpu/steps/quantized_arithmetic.h"

namespace assay::cpu {
namespace {

using kernels::Convolution;
using kernels::Element;

// Kernels saturate what scaling makes very large. That is not exact for an int32 output, nor where
// a format has scaled sums wrap.
bool scales_exactly(const Convolution& problem, const fusion::RescaleStage& rescale, bool wraps) {
  double factor = 0;
  for (const Scale scale : rescale.spec.scales) {
    factor = std::max(factor, std::ldexp(scale.multiplier, -scale.shift));
  }
  if (rescale.dtype == DType::kInt32 && factor >= 0.5) return false;
  const double largest_product = 255.0 * (problem.input == Element::kInt16 ? 32768 : 255);
  const double largest_sum =
      problem.largest_bias() +
      largest_product * static_cast<double>(problem.geometry.taps() * problem.geometry.inputs);
  return !wraps || std::min(largest_sum, std::exp2(problem.sum_bits - 1)) * factor < 0x1p31 - 256;
}

}  // namespace

bool take_finish(const Selection& selection, const fusion::Product& product, Convolution& problem,
                 fusion::Group& step) {
  if (product.narrowing) {
    if (problem.largest_bias() > INT32_MAX) return false;
    problem.sum_bits = 32;
    problem.output = Element::kInt32;
    step.extend(*product.narrowing);
  }
  if (const auto& rescale = product.rescale) {
    if (!scales_exactly(problem, *rescale, !selection.graph().tosa_rules)) return false;
    problem.output = *element_of(selection.type(rescale->output));
    problem.requantization = {rescale->spec.scales, rescale->spec.rounding,
                              static_cast<int32_t>(rescale->spec.output_zp),
                              static_cast<int32_t>(graph::lowest_integer(rescale->dtype)),
                              static_cast<int32_t>(graph::highest_integer(rescale->dtype))};
    step.extend(*rescale);
  }
  if (const auto& clamp = product.clamp) {
    if (problem.requantization) {
      problem.requantization->min = static_cast<int32_t>(clamp->bounds.min);
      problem.requantization->max = static_cast<int32_t>(clamp->bounds.max);
    } else {
      problem.min = static_cast<float>(clamp->bounds.min);
      problem.max = static_cast<float>(clamp->bounds.max);
    }
    step.extend(*clamp);
  }
  return true;
}

void take_residual(const Selection& selection, const fusion::Residual& residual,
                   Convolution& problem, fusion::Group& step) {
  if (problem.output != problem.input) return;
  if (problem.output == Element::kFloat32) {
    problem.residual = kernels::float_residual(static_cast<float>(residual.bounds.min),
                                               static_cast<float>(residual.bounds.max));
  } else if (problem.output == Element::kInt8) {
    kernels::QuantizedAdd add = *as_quantized_add(selection, *residual.quantized);
    if (residual.quantized->group.inputs[0] == residual.other)
      std::swap(add.terms[0], add.terms[1]);
    problem.residual = kernels::quantized_residual(add);
  }
  if (!problem.residual) return;
  step.inputs.push_back(residual.other);
  step.extend(residual);
}

void take_crop(const Selection& selection, const fusion::Crop& crop,
               kernels::ConvGeometry& geometry, fusion::Group& step) {
  const Shape& whole = selection.type(crop.whole).shape;
  if (whole.front() != geometry.batch || whole.back() != geometry.input_channels()) return;
  kernels::ConvGeometry uncropped = geometry;
  for (size_t dimension = 1; dimension + 1 < whole.size(); ++dimension) {
    kernels::ConvAxis& axis = uncropped.axes[dimension + 4 - whole.size()];
    const int64_t before = crop.start[dimension];
    const int64_t after = whole[dimension] - before - axis.input;
    if ((before > 0 && axis.padding > 0) || (after > 0 && axis.padding_after() > 0)) return;
    axis.input = whole[dimension];
    axis.padding -= before;
  }
  geometry = uncropped;
  step.nodes.push_back(crop.node);
  step.inputs[0] = crop.whole;
}

}  // namespace assay::cpu
