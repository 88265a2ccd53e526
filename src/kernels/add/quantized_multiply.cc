#include "kernels/add/quantized_multiply.h"

#include <functional>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/add/quantized_multiply.cc"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::HWY_NAMESPACE {
namespace {

// A product has 17 bits, which two 16-bit multiplications give in halves.
template <Rounding kRounding>
void multiply_all(const QuantizedMultiply& multiply, const int8_t* a, const int8_t* b, int8_t* y,
                  int64_t count) {
  const IntTag d;
  const hn::Repartition<int16_t, IntTag> d16;
  const hn::Rebind<int8_t, decltype(d16)> d8;
  const auto a_centre = hn::Set(d16, multiply.centres[0]);
  const auto b_centre = hn::Set(d16, multiply.centres[1]);
  const auto zero_point = hn::Set(d16, static_cast<int16_t>(multiply.zero_point));
  const auto min = hn::Set(d8, multiply.min);
  const auto max = hn::Set(d8, multiply.max);
  const Ints multiplier = hn::Set(d, multiply.scale.multiplier);
  const int shift = multiply.scale.shift;
  for_each_vector(d16, count, [&](int64_t i, int64_t lanes) HWY_ATTR {
    const auto left = hn::Sub(hn::PromoteTo(d16, load(d8, a + i, lanes)), a_centre);
    const auto right = hn::Sub(hn::PromoteTo(d16, load(d8, b + i, lanes)), b_centre);
    const auto low = hn::Mul(left, right);
    const auto high = hn::MulHigh(left, right);
    const auto scaled = [&](auto halves) HWY_ATTR {
      return multiply_shift(hn::BitCast(d, halves), multiplier, shift, kRounding);
    };
    const auto results = hn::OrderedDemote2To(d16, scaled(hn::InterleaveWholeLower(d16, low, high)),
                                              scaled(hn::InterleaveWholeUpper(d16, low, high)));
    const auto bytes = hn::DemoteTo(d8, hn::SaturatedAdd(results, zero_point));
    store(hn::Clamp(bytes, min, max), d8, y + i, lanes);
  });
}

auto multiply_loop(Rounding rounding) {
  return rounding == Rounding::kDouble ? &multiply_all<Rounding::kDouble>
                                       : &multiply_all<Rounding::kSingle>;
}

}  // namespace
}  // namespace assay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels {

HWY_EXPORT(multiply_loop);

std::unique_ptr<Kernel> make_quantized_multiply(const QuantizedMultiply& multiply) {
  const auto loop = HWY_DYNAMIC_DISPATCH(multiply_loop)(multiply.rounding);
  return make_pairwise("quantized_multiply", multiply, std::bind_front(loop, multiply));
}

}  // namespace assay::kernels
#endif
