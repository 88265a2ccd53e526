// The last step of an int8 output: four vectors of scaled sums become one of bytes.
#if defined(ASSAY_KERNELS_CONV_BYTES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ASSAY_KERNELS_CONV_BYTES_INL_H
#undef ASSAY_KERNELS_CONV_BYTES_INL_H
#else
#define ASSAY_KERNELS_CONV_BYTES_INL_H
#endif

#include "kernels/conv/loops/words-inl.h"
#include "kernels/conv/output/output_stage.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::conv::HWY_NAMESPACE {

/// x86 narrows within blocks of 128 bits. One permutation at the end is cheaper than three.
inline constexpr bool kNarrowsInBlocks = HWY_ARCH_X86 && HWY_MAX_BYTES > 16;

template <class D, class V>
HWY_INLINE hn::Vec<D> narrow(D d, V a, V b) {
  if constexpr (kNarrowsInBlocks) {
    return hn::ReorderDemote2To(d, a, b);
  } else {
    return hn::OrderedDemote2To(d, a, b);
  }
}

/// Adds the zero point and clamps. The bytes are mixed, until `in_order` has them.
template <bool kIsPlainRelu>
class ByteMaker {
 public:
  HWY_INLINE explicit ByteMaker(const Finish& finish)
      : zero_point_(static_cast<int16_t>(finish.zero_point)),
        min_(static_cast<int8_t>(finish.min)),
        max_(static_cast<int8_t>(finish.max)) {}

  HWY_INLINE SignedBytes operator()(Ints a, Ints b, Ints c, Ints e) const {
    const SignedByteTag d;
    if constexpr (kIsPlainRelu) {
      const auto raised =
          narrow(hn::ScalableTag<uint8_t>(), narrow(PairTag(), a, b), narrow(PairTag(), c, e));
      return hn::Xor(hn::BitCast(d, raised), hn::Set(d, INT8_MIN));
    }
    const auto raise = [&](Ints first, Ints second) HWY_ATTR {
      return hn::SaturatedAdd(narrow(PairTag(), first, second), hn::Set(PairTag(), zero_point_));
    };
    return hn::Clamp(narrow(d, raise(a, b), raise(c, e)), hn::Set(d, min_), hn::Set(d, max_));
  }

 private:
  int16_t zero_point_;
  int8_t min_;
  int8_t max_;
};

HWY_INLINE SignedBytes in_order(SignedBytes mixed) {
  if constexpr (!kNarrowsInBlocks) return mixed;
  const IntTag d;
  constexpr int kBlocks = hn::MaxLanes(d) == 16 ? 4 : 2;
  const Ints lane = hn::Iota(d, 0);
  const Ints source = hn::Add(hn::ShiftLeft<2>(hn::And(lane, hn::Set(d, kBlocks - 1))),
                              hn::ShiftRight<kBlocks / 2>(lane));
  return hn::BitCast(SignedByteTag(),
                     hn::TableLookupLanes(hn::BitCast(d, mixed), hn::IndicesFromVec(d, source)));
}

}  // namespace assay::kernels::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
