// Loads, stores and arithmetic in 32-bit lanes, for the kernels that are not matrix products.
#if defined(ASSAY_KERNELS_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ASSAY_KERNELS_LANES_INL_H
#undef ASSAY_KERNELS_LANES_INL_H
#else
#define ASSAY_KERNELS_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <cstdint>

#include "base/fixed_point.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using IntTag = hn::ScalableTag<int32_t>;
using FloatTag = hn::ScalableTag<float>;
using Ints = hn::Vec<IntTag>;
using Floats = hn::Vec<FloatTag>;

inline constexpr bool kIsAvx512 = HWY_ARCH_X86 && HWY_MAX_BYTES == 64;

/// The lanes in which elements of type T are computed.
template <class T>
using WideTag = hwy::If<hwy::IsInteger<T>(), IntTag, FloatTag>;

/// Calls `body(start, lanes)` for vectors that cover `count` elements. The last overlaps the one
/// before it, so `lanes` is short of a whole vector only if `count` is.
template <class D, class Body>
HWY_INLINE void for_each_vector(D d, int64_t count, const Body& body) {
  const int64_t lanes = HWY_MIN(count, static_cast<int64_t>(hn::Lanes(d)));
  for (int64_t i = 0; i < count; i += lanes) body(HWY_MIN(i, count - lanes), lanes);
}

template <class D>
HWY_INLINE hn::Vec<D> load(D d, const hn::TFromD<D>* from, size_t lanes) {
  return HWY_LIKELY(lanes == hn::Lanes(d)) ? hn::LoadU(d, from) : hn::LoadN(d, from, lanes);
}

template <class D>
HWY_INLINE void store(hn::Vec<D> v, D d, hn::TFromD<D>* to, size_t lanes) {
  if (HWY_LIKELY(lanes == hn::Lanes(d))) {
    hn::StoreU(v, d, to);
  } else {
    hn::StoreN(v, d, to, lanes);
  }
}

template <class V, class T = hn::TFromV<V>>
HWY_INLINE hn::Vec<WideTag<T>> widen(V v) {
  const WideTag<T> d;
  if constexpr (sizeof(T) == 4) {
    return v;
  } else if constexpr (hwy::IsSame<T, hwy::float16_t>()) {
    // Where Highway emulates this, it takes infinities and NaNs for numbers from 65536 up.
    const Floats wide = hn::PromoteTo(d, v);
    const auto special = hn::Ge(hn::Abs(wide), hn::Set(d, 65536.0F));
    return hn::Or(wide, hn::IfThenElseZero(special, hn::Inf(d)));
  } else {
    return hn::PromoteTo(d, v);
  }
}

template <class T>
HWY_INLINE hn::Vec<WideTag<T>> load_wide(const T* from, size_t lanes = hn::Lanes(IntTag())) {
  return widen(load(hn::Rebind<T, IntTag>(), from, lanes));
}

/// Integers saturate.
template <class T>
HWY_INLINE void store_narrow(hn::Vec<WideTag<T>> v, T* to, size_t lanes = hn::Lanes(IntTag())) {
  const hn::Rebind<T, IntTag> d;
  if constexpr (sizeof(T) == 4) {
    store(v, d, to, lanes);
  } else {
    store(hn::DemoteTo(d, v), d, to, lanes);
  }
}

/// The low 32 bits of apply_scale(a, {b, shift}, rounding), for 0 < shift < 64.
HWY_INLINE Ints multiply_shift(Ints a, Ints b, int shift, Rounding rounding) {
  const IntTag d;
  const hn::Repartition<uint64_t, IntTag> d64;
  const bool twice = rounding == Rounding::kDouble && shift > 31;
  const auto round = hn::Set(d64, (uint64_t{1} << (shift - 1)) + (twice ? 1 << 30 : 0));
  const auto odd_a = hn::DupOdd(a);
  auto even = hn::Add(hn::BitCast(d64, hn::MulEven(a, b)), round);
  auto odd = hn::Add(hn::BitCast(d64, hn::MulEven(odd_a, hn::DupOdd(b))), round);
  if (twice) {
    // The sign bit is worth the 2^31 that turns +2^30 into -2^30.
    const auto sign = hn::Set(d64, uint64_t{1} << 31);
    even = hn::Sub(even, hn::And(hn::BitCast(d64, a), sign));
    odd = hn::Sub(odd, hn::And(hn::BitCast(d64, odd_a), sign));
  }
  if (shift < 32) {
    return hn::OddEven(hn::BitCast(d, hn::ShiftLeftSame(odd, 32 - shift)),
                       hn::BitCast(d, hn::ShiftRightSame(even, shift)));
  }
  const Ints high = hn::OddEven(hn::BitCast(d, odd), hn::DupOdd(hn::BitCast(d, even)));
  return hn::ShiftRightSame(high, shift - 32);
}

/// These two give `b` if the values are equal or either is a NaN, as x86's instructions do.
HWY_INLINE Floats lower(Floats a, Floats b) {
  if constexpr (HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE2) return hn::Min(a, b);
  return hn::IfThenElse(hn::Lt(a, b), a, b);
}
HWY_INLINE Floats higher(Floats a, Floats b) {
  if constexpr (HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE2) return hn::Max(a, b);
  return hn::IfThenElse(hn::Gt(a, b), a, b);
}

/// A NaN passes, and a zero keeps its sign.
HWY_INLINE Floats clamp_numbers(Floats v, Floats min, Floats max) {
  return lower(max, higher(min, v));
}

/// TOSA's apply_max_s. A NaN wins unless `ignore_nan`.
template <class V>
HWY_INLINE V maximum(V a, V b, bool ignore_nan) {
  if constexpr (hwy::IsInteger<hn::TFromV<V>>()) {
    return hn::Max(a, b);
  } else {
    return hn::IfThenElse(hn::Or(hn::Ge(a, b), hn::IsNaN(ignore_nan ? b : a)), a, b);
  }
}

/// TOSA's apply_min_s.
template <class V>
HWY_INLINE V minimum(V a, V b, bool ignore_nan) {
  if constexpr (hwy::IsInteger<hn::TFromV<V>>()) {
    return hn::Min(a, b);
  } else {
    return hn::IfThenElse(hn::Or(hn::Lt(a, b), hn::IsNaN(ignore_nan ? b : a)), a, b);
  }
}

}  // namespace assay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
