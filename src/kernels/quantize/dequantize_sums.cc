#include "kernels/quantize/dequantize_sums.h"

#include <utility>

#include "kernels/range_kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/quantize/dequantize_sums.cc"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::HWY_NAMESPACE {
namespace {

template <bool kHasZeroPoints, bool kJoinsScales>
void dequantize_rows(const DequantizeSums& problem, const Arguments& arguments, int64_t begin,
                     int64_t end) {
  const FloatTag d;
  const int64_t channels = std::ssize(problem.bias), rows_per_scale = problem.rows_per_scale;
  const int32_t* filter_sums = problem.filter_sums.data();
  const float *weight_scales = problem.weight_scales.data(), *bias = problem.bias.data();
  const Floats min = hn::Set(d, problem.min), max = hn::Set(d, problem.max);
  for (int64_t row = begin, group = begin / rows_per_scale; row < end; ++group) {
    const Floats scale = hn::Set(d, static_cast<const float*>(arguments.inputs[1])[group]);
    const Ints zero_point = hn::Set(
        IntTag(), kHasZeroPoints ? static_cast<const int32_t*>(arguments.inputs[2])[group] : 0);
    for (; row < HWY_MIN(end, (group + 1) * rows_per_scale); ++row) {
      const int32_t* sums = static_cast<const int32_t*>(arguments.inputs[0]) + row * channels;
      float* output = static_cast<float*>(arguments.outputs[0]) + row * channels;
      for_each_vector(d, channels, [&](int64_t i, int64_t lanes) HWY_ATTR {
        Ints sum = load(IntTag(), sums + i, lanes);
        if constexpr (kHasZeroPoints) {
          sum = hn::Sub(sum, hn::Mul(zero_point, load(IntTag(), filter_sums + i, lanes)));
        }
        const Floats real = hn::ConvertTo(d, sum), weight_scale = load(d, weight_scales + i, lanes);
        const Floats scaled = kJoinsScales ? hn::Mul(real, hn::Mul(weight_scale, scale))
                                           : hn::Mul(hn::Mul(real, weight_scale), scale);
        store(clamp_numbers(hn::Add(scaled, load(d, bias + i, lanes)), min, max), d, output + i,
              lanes);
      });
    }
  }
}

RangeLoop<DequantizeSums> dequantize_loop(bool has_zero_points, bool joins_scales) {
  if (has_zero_points)
    return joins_scales ? &dequantize_rows<true, true> : &dequantize_rows<true, false>;
  return joins_scales ? &dequantize_rows<false, true> : &dequantize_rows<false, false>;
}

}  // namespace
}  // namespace assay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels {

HWY_EXPORT(dequantize_loop);

std::unique_ptr<Kernel> make_dequantize_sums(DequantizeSums dequantize) {
  const RangeLoop<DequantizeSums> loop = HWY_DYNAMIC_DISPATCH(dequantize_loop)(
      !dequantize.filter_sums.empty(), dequantize.joins_scales);
  const int64_t rows = dequantize.rows, channels = std::ssize(dequantize.bias);
  return make_range_kernel("dequantize_sums", std::move(dequantize), loop, rows, 2 * channels);
}

}  // namespace assay::kernels
#endif
