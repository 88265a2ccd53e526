// apply_scale on vectors, with a scale per lane.
#if defined(ASSAY_KERNELS_REQUANTIZE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ASSAY_KERNELS_REQUANTIZE_INL_H
#undef ASSAY_KERNELS_REQUANTIZE_INL_H
#else
#define ASSAY_KERNELS_REQUANTIZE_INL_H
#endif

#include "kernels/lanes-inl.h"
#include "kernels/requantize.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::HWY_NAMESPACE {

/// Loads the scales of one vector of channels from the even `channel` on, and calls `body(scale)`.
/// `scale(sums)` returns the scaled vector at `sums`, and reads one element past it. (The scales
/// are lent to a callback because a scalable vector cannot be a member of an object.)
template <ScaleMode kMode, class Body>
HWY_INLINE void with_scales(const ScaleTable& table, int64_t channel, const Body& body) {
  const IntTag d;
  const hn::Repartition<int64_t, IntTag> d64;
  const Ints even_multiplier = hn::LoadU(d, &table.multipliers[channel]);
  const Ints odd_multiplier = hn::DupOdd(even_multiplier);
  const Ints left_shift = hn::LoadU(d, &table.left_shifts[channel]);
  const Ints right_shift = hn::LoadU(d, &table.right_shifts[channel]);
  const auto even_positive = hn::LoadU(d64, &table.round_positive[0][channel / 2]);
  const auto odd_positive = hn::LoadU(d64, &table.round_positive[1][channel / 2]);
  const auto even_negative = hn::LoadU(d64, &table.round_negative[0][channel / 2]);
  const auto odd_negative = hn::LoadU(d64, &table.round_negative[1][channel / 2]);

  const auto scale = [&](Ints sums, Ints multiplier, auto positive,
                         [[maybe_unused]] auto negative) HWY_ATTR {
    const auto product = hn::MulEven(sums, multiplier);
    if constexpr (kMode != ScaleMode::kPlain && kIsAvx512) {
      // A mask would take longer. The constants differ by 0, or by what a sum's sign bit is worth.
      positive = hn::Sub(positive, hn::And(hn::BitCast(d64, sums), hn::Sub(positive, negative)));
    } else if constexpr (kMode != ScaleMode::kPlain) {
      positive = hn::IfNegativeThenElse(product, negative, positive);
    }
    return hn::BitCast(d, hn::Add(product, positive));
  };
  body([&](const int32_t* sums) HWY_ATTR {
    Ints even = hn::LoadU(d, sums);
    // A load is cheaper than a shuffle, unless it always spans two cache lines.
    Ints odd = kIsAvx512 ? hn::DupOdd(even) : hn::LoadU(d, sums + 1);
    if constexpr (kMode == ScaleMode::kAmplifying) {
      const Ints largest = hn::Shr(hn::Set(d, hwy::LimitsMax<int32_t>()), left_shift);
      even = hn::Shl(hn::Clamp(even, hn::Not(largest), largest), left_shift);
      odd = hn::DupOdd(even);
    }
    even = scale(even, even_multiplier, even_positive, even_negative);
    odd = scale(odd, odd_multiplier, odd_positive, odd_negative);
    return hn::Shr(hn::OddEven(odd, hn::DupOdd(even)), right_shift);
  });
}

}  // namespace assay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
