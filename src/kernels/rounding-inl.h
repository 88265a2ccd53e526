// Rounding of floats to whole numbers.
#if defined(ASSAY_KERNELS_ROUNDING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ASSAY_KERNELS_ROUNDING_INL_H
#undef ASSAY_KERNELS_ROUNDING_INL_H
#else
#define ASSAY_KERNELS_ROUNDING_INL_H
#endif

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::HWY_NAMESPACE {

/// Truncating this rounds `x` with ties away from zero: adding the number just below one half
/// carries exactly the ties and what is above them.
template <class V>
HWY_INLINE V nudge_away(V x) {
  using T = hn::TFromV<V>;
  const T below_half = T{0.5} - hwy::Epsilon<T>() / 4;
  return hn::Add(x, hn::CopySignToAbs(hn::Set(hn::DFromV<V>(), below_half), x));
}

}  // namespace assay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
