// The formula of float_scales.h on vectors, for AVX2 and AVX-512.
#if defined(ASSAY_KERNELS_CONV_FLOAT_SCALES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ASSAY_KERNELS_CONV_FLOAT_SCALES_INL_H
#undef ASSAY_KERNELS_CONV_FLOAT_SCALES_INL_H
#else
#define ASSAY_KERNELS_CONV_FLOAT_SCALES_INL_H
#endif

#include "kernels/conv/output/float_scales.h"
#include "kernels/lanes-inl.h"

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
HWY_BEFORE_NAMESPACE();
namespace assay::kernels::conv::HWY_NAMESPACE {

using namespace kernels::HWY_NAMESPACE;

/// While it lives, this thread's float operations on vectors round down.
class RoundingDown {
 public:
  HWY_INLINE RoundingDown() : before_(_mm_getcsr()) {
    set((before_ & ~_MM_ROUND_MASK) | _MM_ROUND_DOWN);
  }
  HWY_INLINE ~RoundingDown() { set(before_); }
  RoundingDown(const RoundingDown&) = delete;
  RoundingDown& operator=(const RoundingDown&) = delete;

 private:
  // No load or store may move across it, and so neither may the arithmetic between them.
  static HWY_INLINE void set(unsigned state) {
    asm volatile("vldmxcsr %0" ::"m"(state) : "memory");
  }

  unsigned before_;
};

/// The scales of one vector of channels. They need a RoundingDown.
template <bool kIsSigned>
class FloatVectorScales {
 public:
  HWY_INLINE FloatVectorScales(const FloatScales& table, int64_t channel)
      : high_(hn::LoadU(FloatTag(), &table.high[channel])),
        low_(hn::LoadU(FloatTag(), &table.low[channel])),
        positive_(hn::LoadU(FloatTag(), &table.round_positive[channel])),
        negative_(hn::LoadU(FloatTag(), &table.round_negative[channel])) {}

  HWY_INLINE Ints operator()(const int32_t* sums) const {
    return (*this)(hn::LoadU(IntTag(), sums));
  }

  HWY_INLINE Ints operator()(Ints sums) const {
    const Floats x = hn::ConvertTo(FloatTag(), sums);
    const Floats round = kIsSigned ? hn::IfNegativeThenElse(x, negative_, positive_) : positive_;
    const Floats scaled = hn::MulAdd(x, high_, hn::MulAdd(x, low_, round));
#if HWY_MAX_BYTES == 64
    return Ints{_mm512_cvtps_epi32(scaled.raw)};
#else
    return Ints{_mm256_cvtps_epi32(scaled.raw)};
#endif
  }

 private:
  Floats high_;
  Floats low_;
  Floats positive_;
  Floats negative_;
};

}  // namespace assay::kernels::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
