// Quantizes float activations as they arrive, so that they can meet integer weights.
#include <algorithm>
#include <cmath>

#include "base/dynamic_grid.h"
#include "ops/families.h"

namespace assay::ops {
namespace {

void check_quantize(Check& check) {
  check.expect_rank(0, 2);
  check.infer(check.input(0).shape());
  check.infer({check.input(0).dim(0), 1}, 1);
}

void check_quantize_affine(Check& check) {
  check_quantize(check);
  check.infer({check.input(0).dim(0), 1}, 2);
}

template <bool kIsAffine>
void run_quantize(const Call& call) {
  const Operand &input = call.input(0), &output = call.output();
  const bool symmetric = !kIsAffine && output.dtype() == DType::kInt8;
  for (int64_t row = 0; row < input.dim(0); ++row) {
    const int64_t first = row * input.dim(1), end = first + input.dim(1);
    float lowest = 0;
    float highest = 0;
    for (int64_t i = first; i < end; ++i) {
      lowest = std::min(lowest, static_cast<float>(input.real(i)));
      highest = std::max(highest, static_cast<float>(input.real(i)));
    }
    const DynamicGrid grid = dynamic_grid(lowest, highest, symmetric);
    call.output(1).set(row, double{grid.scale});
    if (kIsAffine) call.output(2).set(row, int64_t{std::lround(grid.zero_point)});
    for (int64_t i = first; i < end; ++i) {
      const float steps =
          std::round(grid.zero_point + static_cast<float>(input.real(i)) * grid.inverse_scale);
      output.set(i, int64_t{std::lround(std::fmin(std::fmax(steps, grid.lowest), 127.0F) -
                                        (kIsAffine ? 0 : grid.zero_point))});
    }
  }
}

}  // namespace

std::vector<Operator> dynamic_quantization_operators() {
  return {
      // Each row gets a scale that spreads it over 8 bits: symmetrically for an int8 output, and
      // for int16 with a zero point, which is taken off again.
      {Op::kDynamicQuantize,
       "input: float32 -> output: Out, scale: float32",
       {{"int8|int16"}},
       check_quantize,
       run_quantize<false>,
       {.needs = kExtra, .traits = kPerImage, .range = any_value}},
      // The same with a zero point that is left in, so that the values fit int8.
      {Op::kDynamicQuantizeAffine,
       "input: float32 -> output: Out, scale: float32, zero_point: int32",
       {{"int8"}},
       check_quantize_affine,
       run_quantize<true>,
       {.needs = kExtra, .traits = kPerImage, .range = any_value}},
  };
}

}  // namespace assay::ops
