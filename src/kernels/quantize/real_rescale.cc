#include "kernels/quantize/real_rescale.h"

#include "kernels/range_kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/quantize/real_rescale.cc"
#include <hwy/foreach_target.h>

#include "kernels/rounding-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::HWY_NAMESPACE {
namespace {

using RealTag = hn::ScalableTag<double>;

HWY_INLINE auto load_real(const int32_t* from, size_t lanes) {
  return hn::PromoteTo(RealTag(), load(hn::Rebind<int32_t, RealTag>(), from, lanes));
}

HWY_INLINE auto load_real(const int64_t* from, size_t lanes) {
  return hn::ConvertTo(RealTag(), load(hn::RebindToSigned<RealTag>(), from, lanes));
}

template <class From, class To>
void rescale_rows(const RealRescale& rescale, const Arguments& arguments, int64_t begin,
                  int64_t end) {
  const RealTag d;
  const hn::Half<IntTag> half;
  const int64_t half_lanes = hn::Lanes(d);
  const auto lowest = hn::Set(d, static_cast<double>(rescale.min) - rescale.zero_point);
  const auto highest = hn::Set(d, static_cast<double>(rescale.max) - rescale.zero_point);
  const auto zero_point = hn::Set(IntTag(), rescale.zero_point);
  const double* scales = rescale.scales.data();
  const bool per_channel = rescale.scales.size() > 1;
  for (int64_t row = begin; row < end; ++row) {
    const From* x = static_cast<const From*>(arguments.inputs[0]) + row * rescale.channels;
    To* y = static_cast<To*>(arguments.outputs[0]) + row * rescale.channels;
    const auto scaled = [&](int64_t i, int64_t lanes) HWY_ATTR {
      const auto scale = per_channel ? load(d, scales + i, lanes) : hn::Set(d, *scales);
      const auto real = hn::Clamp(hn::Mul(load_real(x + i, lanes), scale), lowest, highest);
      return hn::DemoteInRangeTo(half, nudge_away(real));
    };
    for_each_vector(IntTag(), rescale.channels, [&](int64_t i, int64_t lanes) HWY_ATTR {
      const int64_t lower = HWY_MIN(lanes, half_lanes);
      const Ints both = hn::Combine(IntTag(), scaled(i + lower, lanes - lower), scaled(i, lower));
      store_narrow(hn::Add(both, zero_point), y + i, lanes);
    });
  }
}

template <class From>
RangeLoop<RealRescale> loop_to(Element output) {
  if (output == Element::kInt8) return &rescale_rows<From, int8_t>;
  return output == Element::kInt16 ? &rescale_rows<From, int16_t> : &rescale_rows<From, int32_t>;
}

RangeLoop<RealRescale> rescale_loop(Element input, Element output) {
  return input == Element::kInt32 ? loop_to<int32_t>(output) : loop_to<int64_t>(output);
}

}  // namespace
}  // namespace assay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels {

HWY_EXPORT(rescale_loop);

std::unique_ptr<Kernel> make_real_rescale(const RealRescale& rescale) {
  return make_range_kernel("real_rescale", rescale,
                           HWY_DYNAMIC_DISPATCH(rescale_loop)(rescale.input, rescale.output),
                           rescale.rows, 4 * rescale.channels);
}

}  // namespace assay::kernels
#endif
