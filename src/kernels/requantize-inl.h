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

/// A vector as a member of an object. A scalable one cannot be that, and lies in an array instead.
template <class D>
class Held {
 public:
#if HWY_HAVE_SCALABLE || HWY_TARGET_IS_SVE
  HWY_INLINE void set(hn::Vec<D> v) { hn::StoreU(v, D(), lanes_); }
  HWY_INLINE hn::Vec<D> get() const { return hn::LoadU(D(), lanes_); }

 private:
  hn::TFromD<D> lanes_[hn::MaxLanes(D())];
#else
  HWY_INLINE void set(hn::Vec<D> v) { vector_ = v; }
  HWY_INLINE hn::Vec<D> get() const { return vector_; }

 private:
  hn::Vec<D> vector_;
#endif
};

/// The scales of one vector of channels, from the even `channel` on.
template <ScaleMode kMode>
class VectorScales {
 public:
  HWY_INLINE VectorScales(const ScaleTable& table, int64_t channel) {
    const Ints multipliers = hn::LoadU(IntTag(), &table.multipliers[channel]);
    multipliers_[0].set(multipliers);
    multipliers_[1].set(hn::DupOdd(multipliers));
    left_shifts_.set(hn::LoadU(IntTag(), &table.left_shifts[channel]));
    right_shifts_.set(hn::LoadU(IntTag(), &table.right_shifts[channel]));
    positive_[0].set(hn::LoadU(LongTag(), &table.round_positive[0][channel / 2]));
    positive_[1].set(hn::LoadU(LongTag(), &table.round_positive[1][channel / 2]));
    negative_[0].set(hn::LoadU(LongTag(), &table.round_negative[0][channel / 2]));
    negative_[1].set(hn::LoadU(LongTag(), &table.round_negative[1][channel / 2]));
  }

  /// The scaled vector at `sums`. It reads one element past it.
  HWY_INLINE Ints operator()(const int32_t* sums) const {
    const IntTag d;
    Ints even = hn::LoadU(d, sums);
    // A load is cheaper than a shuffle, unless it always spans two cache lines.
    Ints odd = kIsAvx512 ? hn::DupOdd(even) : hn::LoadU(d, sums + 1);
    if constexpr (kMode == ScaleMode::kAmplifying) {
      const Ints largest = hn::Shr(hn::Set(d, hwy::LimitsMax<int32_t>()), left_shifts_.get());
      even = hn::Shl(hn::Clamp(even, hn::Not(largest), largest), left_shifts_.get());
      odd = hn::DupOdd(even);
    }
    // Each result is the upper half of a 64-bit product.
    return hn::Shr(hn::OddEven(products<1>(odd), hn::DupOdd(products<0>(even))),
                   right_shifts_.get());
  }

 private:
  using LongTag = hn::Repartition<int64_t, IntTag>;

  // Those of the even or the odd channels, whose sums are in the even lanes, ready to be truncated.
  template <int kParity>
  HWY_INLINE Ints products(Ints sums) const {
    const auto product = hn::MulEven(sums, multipliers_[kParity].get());
    auto round = positive_[kParity].get();
    if constexpr (kMode != ScaleMode::kPlain && kIsAvx512) {
      // A mask would take longer. The constants differ by 0, or by what a sum's sign bit is worth.
      round = hn::Sub(
          round, hn::And(hn::BitCast(LongTag(), sums), hn::Sub(round, negative_[kParity].get())));
    } else if constexpr (kMode != ScaleMode::kPlain) {
      round = hn::IfNegativeThenElse(product, negative_[kParity].get(), round);
    }
    return hn::BitCast(IntTag(), hn::Add(product, round));
  }

  Held<IntTag> multipliers_[2];
  Held<IntTag> left_shifts_;
  Held<IntTag> right_shifts_;
  Held<LongTag> positive_[2];
  Held<LongTag> negative_[2];
};

}  // namespace assay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
