// Quantizes float activations as they arrive, so that they can meet integer weights.
#include <algorithm>
#include <cmath>

#include "ops/families.h"

namespace assay::ops {
namespace {

struct Grid {
  float scale = 1;
  float inverse_scale = 1;
  float zero_point = 0;
  float lowest = -127;
};

Grid symmetric_grid(float lowest, float highest) {
  const float range = std::max(-lowest, highest);
  return {range / 127, 127 / range};
}

Grid asymmetric_grid(double lowest, double highest) {
  const double scale = (highest - lowest) / 255;
  // It is worked out from the end that loses less precision.
  const bool from_below = 128 - lowest / scale < 127 + highest / scale;
  const double zero_point = from_below ? -128 - lowest / scale : 127 - highest / scale;
  return {static_cast<float>(scale), 1 / static_cast<float>(scale),
          static_cast<float>(std::round(std::clamp(zero_point, -128.0, 127.0))), -128};
}

void check_quantize(Check& check) {
  check.expect_rank(0, 2);
  check.infer(check.input(0).shape());
  check.infer({check.input(0).dim(0), 1}, 1);
}

void run_quantize(const Call& call) {
  const Operand &input = call.input(0), &output = call.output();
  const bool symmetric = output.dtype() == DType::kInt8;
  for (int64_t row = 0; row < input.dim(0); ++row) {
    const int64_t first = row * input.dim(1), end = first + input.dim(1);
    float lowest = 0;
    float highest = 0;
    for (int64_t i = first; i < end; ++i) {
      lowest = std::min(lowest, static_cast<float>(input.real(i)));
      highest = std::max(highest, static_cast<float>(input.real(i)));
    }
    Grid grid;
    if (lowest != highest)
      grid = symmetric ? symmetric_grid(lowest, highest) : asymmetric_grid(lowest, highest);
    call.output(1).set(row, double{grid.scale});
    for (int64_t i = first; i < end; ++i) {
      const float steps =
          std::round(grid.zero_point + static_cast<float>(input.real(i)) * grid.inverse_scale);
      output.set(i, int64_t{std::lround(std::fmin(std::fmax(steps, grid.lowest), 127.0F) -
                                        grid.zero_point)});
    }
  }
}

}  // namespace

std::vector<Operator> dynamic_quantization_operators() {
  return {
      // Each row gets a scale that spreads it over 8 bits: symmetrically for an int8 output, and
      // for int16 with a zero point, which is taken off again.
      {"DYNAMIC_QUANTIZE",
       "input: float32 -> output: Out, scale: float32",
       {{"int8|int16"}},
       check_quantize,
       run_quantize,
       kExtra},
  };
}

}  // namespace assay::ops
