// The arithmetic of each Form, on one vector of sums.
#if defined(ASSAY_KERNELS_CONV_WORDS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ASSAY_KERNELS_CONV_WORDS_INL_H
#undef ASSAY_KERNELS_CONV_WORDS_INL_H
#else
#define ASSAY_KERNELS_CONV_WORDS_INL_H
#endif

#include <cstring>

#include "kernels/conv/loops/multiply.h"
#include "kernels/dot_products.h"
#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::conv::HWY_NAMESPACE {

#if ASSAY_ADDS_DOT_PRODUCTS
inline namespace with_dot_products {  // The linker must not take these for the plain target's.
#endif

using namespace kernels::HWY_NAMESPACE;

using PairTag = hn::ScalableTag<int16_t>;
using Pairs = hn::Vec<PairTag>;
using SignedByteTag = hn::ScalableTag<int8_t>;
using SignedBytes = hn::Vec<SignedByteTag>;

template <Form kForm>
using SumTag = hwy::If<is_float(kForm), FloatTag, IntTag>;

// x86 multiplies unsigned bytes by signed ones, and Arm signed by signed.
using QuadInput = hwy::If<HWY_ARCH_X86, uint8_t, int8_t>;
using QuadTag = hn::ScalableTag<QuadInput>;
inline constexpr int32_t kQuadOffset = hwy::IsSigned<QuadInput>() ? 0 : -128;

#if (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL) || HWY_TARGET_IS_SVE || \
    HWY_TARGET == HWY_NEON_BF16 || defined(__ARM_FEATURE_DOTPROD) || ASSAY_ADDS_DOT_PRODUCTS
inline constexpr bool kHasDotProducts = true;
#else
inline constexpr bool kHasDotProducts = false;
#endif

// Whether one instruction picks bytes from anywhere in two vectors.
inline constexpr bool kPermutesBytes = !HWY_ARCH_X86 || HWY_TARGET <= HWY_AVX3_DL;

// Whether SatWidenMulPairwiseAdd is one instruction.
inline constexpr bool kHasBytePairs = HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3;

HWY_INLINE int64_t vector_bytes() { return hn::Lanes(IntTag()) * kWordBytes; }

/// GCC types x86's integer vectors in two ways, and would carry a sum around a loop in both, which
/// takes twice the registers. Hiding where the value came from leaves one.
template <class V>
HWY_INLINE V opaque(V v) {
#if HWY_ARCH_X86 && HWY_COMPILER_GCC_ACTUAL
  asm("" : "+v"(v.raw));
#endif
  return v;
}

template <class D>
HWY_INLINE hn::Vec<D> load_as(D d, const std::byte* from) {
  const hn::Repartition<uint8_t, D> bytes;
  return hn::BitCast(d, hn::LoadU(bytes, reinterpret_cast<const uint8_t*>(from)));
}

template <class D>
HWY_INLINE void store_as(hn::Vec<D> v, D d, std::byte* to) {
  hn::StoreU(v, d, reinterpret_cast<hn::TFromD<D>*>(to));
}

/// The word at `from`, in every 32 bits.
template <class D>
HWY_INLINE hn::Vec<D> broadcast_word(D d, const std::byte* from) {
  using Word = hwy::If<hwy::IsFloat<hn::TFromD<D>>(), float, int32_t>;
  Word word;
  std::memcpy(&word, from, sizeof(word));
  return hn::BitCast(d, hn::Set(hn::ScalableTag<Word>(), word));
}

template <class D, class V>
HWY_INLINE hn::Vec<D> widen(D d, V v) {
  if constexpr (hwy::IsSame<hn::TFromD<D>, hn::TFromV<V>>()) {
    return v;
  } else {
    return hn::PromoteTo(d, v);
  }
}

/// A vector of words from `count` channels at each of two pixels.
template <class From>
HWY_INLINE Pairs interleave(const std::byte* first, const std::byte* second,
                            size_t count = hn::Lanes(IntTag())) {
  const hn::Rebind<From, IntTag> half;
  const hn::Twice<decltype(half)> whole;
  const auto channels = [&](const std::byte* pixel) HWY_ATTR {
    return hn::ResizeBitCast(whole, load(half, reinterpret_cast<const From*>(pixel), count));
  };
  return widen(PairTag(), hn::InterleaveWholeLower(whole, channels(first), channels(second)));
}

/// The int8 channels of a panel at two pixels, in the halves of a vector, as bytes of quads.
template <int kVectors>
HWY_INLINE hn::Vec<QuadTag> load_two_pixels(const std::byte* first, const std::byte* second,
                                            size_t count = kVectors * hn::Lanes(IntTag())) {
  const QuadTag d;
  const hn::Half<QuadTag> half;
  const hwy::If<kVectors == 2, decltype(half), hn::Rebind<QuadInput, IntTag>> panel;
  const auto channels = [&](const std::byte* pixel) HWY_ATTR {
    return hn::ResizeBitCast(half, load(panel, reinterpret_cast<const QuadInput*>(pixel), count));
  };
  return hn::Xor(hn::Combine(d, channels(second), channels(first)),
                 hn::Set(d, static_cast<QuadInput>(kQuadOffset)));
}

/// Which bytes of two such vectors make the words of a panel's vector number `vector`.
HWY_INLINE auto quad_order(int vector) {
  const hn::RebindToUnsigned<QuadTag> d;
  const int lanes = hn::Lanes(IntTag());
  const hn::RebindToUnsigned<IntTag> words;
  const auto channel = hn::Iota(words, vector * lanes);
  const auto places =
      hn::MulAdd(channel, hn::Set(words, 0x01010101), hn::Set(words, 0x03020100U * 2 * lanes));
  return hn::IndicesFromVec(QuadTag(), hn::BitCast(d, places));
}

HWY_INLINE Pairs as_pairs(Ints words) { return hn::BitCast(PairTag(), words); }

// AVX-512VL has the instructions of AVX-VNNI in another encoding.
#if ASSAY_ADDS_DOT_PRODUCTS && HWY_ARCH_X86 && defined(ASSAY_AVX_VNNI_TWIN)
#define ASSAY_VNNI_ENCODING "%{evex%} "
#elif ASSAY_ADDS_DOT_PRODUCTS && HWY_ARCH_X86 && !defined(ASSAY_AVX_VNNI_EMULATED)
#define ASSAY_VNNI_ENCODING "%{vex%} "
#endif

HWY_INLINE Ints add_pairs(Ints sum, Pairs a, Pairs b) {
#ifdef ASSAY_VNNI_ENCODING
  asm(ASSAY_VNNI_ENCODING "vpdpwssd %2, %1, %0" : "+x"(sum.raw) : "x"(a.raw), "x"(b.raw));
  return sum;
#elif HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
  Ints unused = sum;  // This is one instruction here, and keeps the lanes in order.
  return hn::ReorderWidenMulAccumulate(IntTag(), a, b, sum, unused);
#elif HWY_TARGET == HWY_AVX2 && HWY_COMPILER_GCC_ACTUAL
  // GCC would add into the product's register, and then move the sum back.
  asm("vpaddd %1, %0, %0" : "+x"(sum.raw) : "x"(hn::WidenMulPairwiseAdd(IntTag(), a, b).raw));
  return sum;
#else
  return hn::Add(sum, hn::WidenMulPairwiseAdd(IntTag(), a, b));
#endif
}

HWY_INLINE Ints add_quads(Ints sum, hn::Vec<QuadTag> inputs, Ints weights) {
#ifdef ASSAY_VNNI_ENCODING
  asm(ASSAY_VNNI_ENCODING "vpdpbusd %2, %1, %0"
      : "+x"(sum.raw)
      : "x"(inputs.raw), "x"(weights.raw));
  return sum;
#elif ASSAY_ADDS_DOT_PRODUCTS && HWY_ARCH_ARM
  asm(".arch armv8.2-a+dotprod\nsdot %0.4s, %1.16b, %2.16b"
      : "+w"(sum.raw)
      : "w"(inputs.raw), "w"(weights.raw));
  return sum;
#else
  return hn::SumOfMulQuadAccumulate(IntTag(), inputs,
                                    hn::BitCast(hn::ScalableTag<int8_t>(), weights), sum);
#endif
}

HWY_INLINE Floats add_product(Floats sum, Floats a, Floats b) {
#if HWY_TARGET == HWY_AVX2 && HWY_COMPILER_GCC_ACTUAL
  asm("vfmadd231ps %2, %1, %0" : "+x"(sum.raw) : "x"(a.raw), "xm"(b.raw));  // As in add_pairs.
  return sum;
#else
  return hn::MulAdd(a, b, sum);
#endif
}

/// Adds one step's products to vector `column` of a panel that is kVectors wide.
template <Form kForm, int kVectors, class Sum>
HWY_INLINE Sum accumulate(Sum sum, const std::byte* input, const std::byte* weights,
                          int64_t column) {
  const int64_t weight_bytes = hn::Lanes(IntTag()) * weight_bytes_per_word(kForm);
  const auto words = [&](auto d) HWY_ATTR {
    return has_word_per_lane(kForm) ? load_as(d, input + column * vector_bytes())
                                    : broadcast_word(d, input);
  };
  const PairTag pairs;
  weights += column * weight_bytes;
  if constexpr (is_float(kForm)) {
    return add_product(sum, words(FloatTag()), load_as(FloatTag(), weights));
  } else if constexpr (kForm == Form::kNarrowPairs) {
    const auto narrow = load_as(hn::Rebind<int8_t, PairTag>(), weights);
    return add_pairs(sum, words(pairs), hn::PromoteTo(pairs, narrow));
  } else if constexpr (kForm == Form::kCrossedPairs) {
    return add_pairs(sum, hn::Add(words(pairs), load_as(pairs, weights + kVectors * weight_bytes)),
                     hn::Add(broadcast_word(pairs, input + kWordBytes), load_as(pairs, weights)));
  } else if constexpr (is_quad(kForm)) {
    return add_quads(sum, words(QuadTag()), load_as(IntTag(), weights));
  } else if constexpr (is_light(kForm)) {
    const auto word_products = [&](int word) HWY_ATTR {
      return hn::SatWidenMulPairwiseAdd(
          pairs, broadcast_word(hn::ScalableTag<uint8_t>(), input + word * kWordBytes),
          load_as(hn::ScalableTag<int8_t>(), weights + word * kVectors * weight_bytes));
    };
    Pairs products = word_products(0);
    if constexpr (kForm == Form::kLightOctets) products = hn::Add(products, word_products(1));
    return add_pairs(sum, products, hn::Set(pairs, 1));
  } else {
    return add_pairs(sum, words(pairs), load_as(pairs, weights));
  }
}

#if ASSAY_ADDS_DOT_PRODUCTS
}  // namespace with_dot_products
#endif

}  // namespace assay::kernels::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
