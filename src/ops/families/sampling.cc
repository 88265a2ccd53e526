// Bilinear resizing at positions that are listed, where RESIZE's fractions cannot give them.
#include "ops/families/sampling.h"

#include <algorithm>
#include <cmath>

#include "base/fixed_math.h"
#include "ops/families.h"

namespace assay::ops {
namespace {

// Writes `finish` of the weighted sum of four inputs, each raised by `bias`. Floats are multiplied
// and added in TFLite's order, since their last bit decides how an integer rounds.
template <class Weight, class Finish>
void interpolate(const Call& call, Weight unit, Weight bias, const Finish& finish) {
  const Operand &input = call.input(0), &output = call.output();
  const int64_t channels = output.dim(3);
  for (int64_t offset = 0; offset < output.size(); offset += channels) {
    const int64_t pixel = offset / channels, n = pixel / output.dim(2) / output.dim(1);
    const auto y =
        sample_at<Weight>(call.input(1), pixel / output.dim(2) % output.dim(1), input.dim(1));
    const auto x = sample_at<Weight>(call.input(2), pixel % output.dim(2), input.dim(2));
    for (int64_t c = 0; c < channels; ++c) {
      const auto at = [&](int64_t row, int64_t column) {
        const int64_t source = ((n * input.dim(1) + row) * input.dim(2) + column) * channels + c;
        return static_cast<Weight>(input.real(source)) + bias;
      };
      output.set(offset + c,
                 finish(at(y.first, x.first) * (unit - y.fraction) * (unit - x.fraction) +
                        at(y.second, x.first) * y.fraction * (unit - x.fraction) +
                        at(y.first, x.second) * (unit - y.fraction) * x.fraction +
                        at(y.second, x.second) * y.fraction * x.fraction));
    }
  }
}

void check_sample(Check& check) {
  check.expect_rank(0, 4);
  check.expect_rank(1, 1);
  check.expect_rank(2, 1);
  const Operand& input = check.input(0);
  check.error_if(input.dim(1) == 0 || input.dim(2) == 0, "the input must not be empty");
  check.infer({input.dim(0), check.input(1).size(), check.input(2).size(), input.dim(3)});
}

void run_sample(const Call& call) {
  if (call.output().is_float()) {
    return interpolate<float>(call, 1, 0, [](float sum) { return double{sum}; });
  }
  if (call.input(1).is_float()) {
    return interpolate<float>(
        call, 1, 128, [](float sum) { return static_cast<int64_t>(std::floor(sum + 0.5F)) - 128; });
  }
  const bool ties_away = call.attributes().get(attr::kTiesAway);
  interpolate<int64_t>(call, 1 << kSampleFractionBits, 0, [&](int64_t sum) {
    return ties_away ? rounding_shift(sum, 2 * kSampleFractionBits)
                     : apply_scale(sum, {1, 2 * kSampleFractionBits});
  });
}

}  // namespace

std::vector<Operator> sampling_operators() {
  return {
      // `rows` and `columns` say where in the input each of the output's lies; as integers, with 10
      // fraction bits. int8 at float positions is computed in float32, as the uint8 128 higher.
      {Op::kBilinearSample,
       "input: T, const rows: Position, const columns: Position -> output: T",
       {{"int8|int16 int32"}, {"int8|float32 float32"}},
       check_sample,
       run_sample,
       {.needs = kExtra, .attributes = {attr::kTiesAway}, .traits = kPerImage, .range = any_value}},
  };
}

}  // namespace assay::ops
