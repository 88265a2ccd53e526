// 3x3 depthwise convolution of int8, for CPUs that multiply pairs of int16.
//
// Each lane is one channel, and one multiplication takes a word of two int16 values. The loop takes
// two columns of the input at a time, L and R, and makes three words of their six values:
//
//                L    R                    the filter:   A0  B0  C0
//     row 0    | L0 | R0 |                               A1  B1  C1
//     row 1    | L1 | R1 |                               A2  B2  C2
//              +----+----+
//     row 2    | L2   R2 |     left = (L0, L1)   right = (R0, R1)   bottom = (L2, R2)
//
// With stride 1, four outputs have a tap in those columns. The weights lie in seven slots, which
// are just the words that these outputs need:
//
//     slot      0         1         2         3        4         5         6
//     word   (A0, A1)  (B0, B1)  (C0, C1)  (0, A2)  (A2, B2)  (B2, C2)  (C2, 0)
//
//     the output whose   starts from   adds left *   right *   bottom *   and becomes
//     last tap is L      two_taps_        slot 2        -       slot 6    done_[0]
//     last tap is R      one_tap_         slot 1     slot 2     slot 5    done_[1]
//     first tap is L     initial_         slot 0     slot 1     slot 4    two_taps_
//     first tap is R     initial_           -        slot 0     slot 3    one_tap_
//
// That is ten multiplications for two finished outputs, where whole columns would take twelve. With
// stride 2, outputs start and end only at R, which leaves the second and the fourth line.
#include <array>

#include "kernels/conv/loops/slide.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/conv/loops/slide_pairs.cc"
#include <hwy/foreach_target.h>

#include "kernels/conv/loops/words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::conv::HWY_NAMESPACE {
namespace {

// The state of one row of outputs, for a panel of kVectors.
template <int kStride, int kVectors>
class Slider {
 public:
  using Column = std::array<const std::byte*, 3>;

  explicit Slider(const Slide& slide)
      : padding_(slide.padding), row_bytes_(slide.width.input * slide.pixel_bytes) {
    // A panel has the starting sums, and then two words for each column: (A0, A1), (A2, 0) and so
    // on.
    const auto packed = [&](int word, int vector) HWY_ATTR {
      const std::byte* at = slide.weights + word * kVectors * vector_bytes();
      return reorder(load_as(IntTag(), at), load_as(IntTag(), at + (kVectors - 1) * vector_bytes()),
                     vector);
    };
    for (int v = 0; v < kVectors; ++v) {
      const auto bottom = [&](int left, int right) HWY_ATTR {
        return hn::Or(packed(2 + 2 * left, v), hn::ShiftLeft<16>(packed(2 + 2 * right, v)));
      };
      put(packed(0, v), initial_[v]);
      for (int tap = 0; tap < 3; ++tap) put(packed(1 + 2 * tap, v), weights_[v][tap]);
      put(hn::ShiftLeft<16>(packed(2, v)), weights_[v][kBottom]);
      put(bottom(0, 1), weights_[v][kBottom + 1]);
      put(bottom(1, 2), weights_[v][kBottom + 2]);
      put(packed(6, v), weights_[v][kBottom + 3]);
    }
  }

  HWY_INLINE void start_row(const Slide& slide, int64_t row) {
    for (int tap = 0; tap < 3; ++tap) rows_[tap] = slide.input_row(row, tap);
  }

  HWY_INLINE Column inside(int64_t offset) const {
    return {rows_[0] + offset, rows_[1] + offset, rows_[2] + offset};
  }

  HWY_INLINE Column anywhere(int64_t offset) const {
    if (offset >= 0 && offset < row_bytes_) return inside(offset);
    return {padding_, padding_, padding_};
  }

  // Completes the output whose last tap is the `left` column, or the `right` one, or both, and
  // starts those whose first tap they are.
  template <bool kEndsLeft, bool kEndsRight>
  HWY_INLINE void feed(const Column& left, const Column& right, std::byte* to_left,
                       std::byte* to_right) {
#pragma GCC unroll 2
    for (int v = 0; v < kVectors; ++v) {
      const Pairs a = words(left[0], left[1], v);
      const Pairs b = words(right[0], right[1], v);
      const Pairs bottom = words(left[2], right[2], v);
      const auto add = [&](Ints sum, Pairs x, int word) HWY_ATTR {
        return opaque(add_pairs(sum, x, as_pairs(get(weights_[v][word]))));
      };
      if (kEndsLeft) put(add(add(get(two_taps_[v]), a, 2), bottom, kBottom + 3), done_[0][v]);
      if (kEndsRight)
        put(add(add(add(get(one_tap_[v]), a, 1), b, 2), bottom, kBottom + 2), done_[1][v]);
      if (kStride == 1)
        put(add(add(add(get(initial_[v]), a, 0), b, 1), bottom, kBottom + 1), two_taps_[v]);
      put(add(add(get(initial_[v]), b, 0), bottom, kBottom), one_tap_[v]);
    }
    if (kEndsLeft) store_sums(done_[0], to_left);
    if (kEndsRight) store_sums(done_[1], to_right);
  }

 private:
  // Scalable vectors cannot be members. Compilers keep these in registers all the same.
  using Stored = int32_t[hn::MaxLanes(IntTag())];

  static constexpr int kBottom = 3;  // The first slot for the bottom row.
  // AVX2 interleaves fastest within blocks, which leaves two vectors with their middle blocks
  // swapped. The weights are swapped alike, and the sums back.
  static constexpr bool kInBlocks = kVectors == 2 && HWY_ARCH_X86 && HWY_MAX_BYTES == 32;

  static HWY_INLINE Ints get(const Stored& from) { return hn::Load(IntTag(), from); }
  static HWY_INLINE void put(Ints v, Stored& to) { hn::Store(v, IntTag(), to); }

  static HWY_INLINE Ints reorder(Ints first, Ints second, int vector) {
    if (!kInBlocks) return vector == 0 ? first : second;
    return vector == 0 ? hn::ConcatLowerLower(IntTag(), second, first)
                       : hn::ConcatUpperUpper(IntTag(), second, first);
  }

  static HWY_INLINE Pairs words(const std::byte* low, const std::byte* high, int vector) {
    if constexpr (kInBlocks) {
      const PairTag d;
      const Pairs a = hn::PromoteTo(d, load_as(hn::Rebind<int8_t, PairTag>(), low));
      const Pairs b = hn::PromoteTo(d, load_as(hn::Rebind<int8_t, PairTag>(), high));
      return vector == 0 ? hn::InterleaveLower(d, a, b) : hn::InterleaveUpper(d, a, b);
    } else {
      const int64_t channel = vector * hn::Lanes(IntTag());
      return interleave<int8_t>(low + channel, high + channel);
    }
  }

  static HWY_INLINE void store_sums(const Stored (&sums)[kVectors], std::byte* to) {
#pragma GCC unroll 2
    for (int v = 0; v < kVectors; ++v) {
      store_as(reorder(get(sums[0]), get(sums[kVectors - 1]), v), IntTag(),
               to + v * vector_bytes());
    }
  }

  const std::byte* padding_;
  int64_t row_bytes_;
  Column rows_;
  HWY_ALIGN Stored weights_[kVectors][7];
  HWY_ALIGN Stored initial_[kVectors];
  HWY_ALIGN Stored one_tap_[kVectors];
  HWY_ALIGN Stored two_taps_[kVectors];
  HWY_ALIGN Stored done_[2][kVectors];
};

template <int kStride, int kVectors>
#if HWY_TARGET_IS_SVE && HWY_COMPILER_GCC_ACTUAL
[[gnu::optimize("no-tree-slp-vectorize")]]  // That pass of GCC 12 crashes here.
#endif
HWY_FLATTEN void slide_strip(const Slide& shared) {
  const Slide slide = shared;
  const ConvAxis& width = slide.width;
  const int64_t step = width.dilation * slide.pixel_bytes;
  const int64_t sums_step = width.dilation * slide.sums_pitch;
  constexpr int kOutputs = 2 / kStride;  // Of two columns.
  Slider<kStride, kVectors> slider(slide);
  // The outputs that lie a dilation apart share their columns.
  for (int64_t phase = 0; phase < width.dilation && phase < width.output; ++phase) {
    const int64_t outputs = (width.output - phase - 1) / width.dilation + 1;
    for (int64_t row = slide.first_row; row < slide.first_row + slide.rows; ++row) {
      slider.start_row(slide, row);
      int64_t at = (phase - width.padding) * slide.pixel_bytes;
      std::byte* to = slide.sums_row(row) + phase * slide.sums_pitch;
      const auto first = slider.anywhere(at);
      if (kStride == 1) at += step;
      slider.template feed<false, false>(first, slider.anywhere(at), nullptr, nullptr);
      int64_t rest = outputs;
      for (; rest > kOutputs; rest -= kOutputs, at += 2 * step, to += kOutputs * sums_step) {
        slider.template feed<kStride == 1, true>(slider.inside(at + step),
                                                 slider.inside(at + 2 * step), to,
                                                 to + (kOutputs - 1) * sums_step);
      }
      const auto left = slider.anywhere(at + step);
      if (rest == kOutputs) {
        slider.template feed<kStride == 1, true>(left, slider.anywhere(at + 2 * step), to,
                                                 to + (kOutputs - 1) * sums_step);
      } else if constexpr (kStride == 1) {
        slider.template feed<true, false>(left, left, to, nullptr);
      }
    }
  }
}

ByteSlideLoop find_pair_slide_loop(int64_t stride, int64_t vectors) {
  constexpr ByteSlideLoop kLoops[2][2] = {{slide_strip<1, 1>, slide_strip<1, 2>},
                                          {slide_strip<2, 1>, slide_strip<2, 2>}};
  return kLoops[stride - 1][vectors - 1];
}

}  // namespace
}  // namespace assay::kernels::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels::conv {

HWY_EXPORT(find_pair_slide_loop);

template <>
ByteSlideLoop pair_slide_loop<ASSAY_ADDS_DOT_PRODUCTS>(int64_t stride, int64_t vectors) {
  return HWY_DYNAMIC_DISPATCH(find_pair_slide_loop)(stride, vectors);
}

}  // namespace assay::kernels::conv
#endif
