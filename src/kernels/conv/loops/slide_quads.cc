#include <algorithm>

#include "kernels/conv/loops/slide.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/conv/loops/slide_quads.cc"
#include <hwy/foreach_target.h>

#include "kernels/conv/loops/words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::conv::HWY_NAMESPACE {
namespace {

// A word holds four rows of one column, and so serves kRows neighbouring rows of outputs. An output
// then costs three multiplications.
template <int kStride, int kRows, int kVectors>
class Slider {
 public:
  explicit Slider(const Slide& slide) : slide_(slide) {
    for (int v = 0; v < kVectors; ++v) {
      const auto packed = [&](int word) HWY_ATTR {
        return load_as(IntTag(), slide.weights + (word * kVectors + v) * vector_bytes());
      };
      put(packed(0), initial_[v]);
      for (int row = 0; row < kRows; ++row) {
        for (int tap = 0; tap < 3; ++tap) {
          put(hn::ShiftLeftSame(packed(1 + tap), 8 * row), weights_[v][row][tap]);
        }
      }
    }
  }

  // The outputs that lie a dilation apart share their columns.
  HWY_INLINE void run(int64_t row, int64_t phase) {
    const ConvAxis& width = slide_.width;
    for (int i = 0; i < kRows + 2; ++i) inputs_[i] = slide_.input_row(row, i);
    const int64_t step = width.dilation * slide_.pixel_bytes;
    int64_t at = (phase - width.padding) * slide_.pixel_bytes;
    std::byte* to = slide_.sums_row(row) + phase * slide_.sums_pitch;
    feed<false, false, true>(at, is_inside(at), nullptr);
    if (kStride == 1) feed<false, true, true>(at += step, true, nullptr);
    const auto advance = [&](bool inside) HWY_ATTR {
      if (kStride == 2) feed<false, true, false>(at += step, true, nullptr);
      feed<true, kStride == 1, true>(at += step, inside, to);
      to += width.dilation * slide_.sums_pitch;
    };
    for (int64_t x = phase + width.dilation; x < width.output; x += width.dilation) advance(true);
    advance(is_inside(at + kStride * step));
  }

 private:
  // Scalable vectors cannot be members. Compilers keep these in registers all the same.
  using Stored = int32_t[hn::MaxLanes(IntTag())];

  static HWY_INLINE Ints get(const Stored& from) { return hn::Load(IntTag(), from); }
  static HWY_INLINE void put(Ints v, Stored& to) { hn::Store(v, IntTag(), to); }

  bool is_inside(int64_t at) const {
    return at >= 0 && at < slide_.width.input * slide_.pixel_bytes;
  }

  // Adds a column to the outputs whose last, middle and first tap it is.
  template <bool kLast, bool kMiddle, bool kFirst>
  HWY_INLINE void feed(int64_t at, bool inside, std::byte* to) {
    const auto input = [&](int i) { return inside ? inputs_[i] + at : slide_.padding; };
    const auto upper = load_two_pixels<kVectors>(input(0), input(1));
    const auto lower = load_two_pixels<kVectors>(input(2), input(kRows + 1));
#pragma GCC unroll 2
    for (int v = 0; v < kVectors; ++v) {
      const auto words = hn::TwoTablesLookupLanes(QuadTag(), upper, lower, quad_order(v));
#pragma GCC unroll 2
      for (int row = 0; row < kRows; ++row) {
        const auto add = [&](const Stored& sum, int tap) HWY_ATTR {
          return opaque(add_quads(get(sum), words, get(weights_[v][row][tap])));
        };
        if (kLast) {
          store_as(add(two_taps_[v][row], 2), IntTag(),
                   to + row * slide_.width.output * slide_.sums_pitch + v * vector_bytes());
        }
        if (kMiddle) put(add(one_tap_[v][row], 1), two_taps_[v][row]);
        if (kFirst) put(add(initial_[v], 0), one_tap_[v][row]);
      }
    }
  }

  const Slide& slide_;
  const std::byte* inputs_[kRows + 2];
  HWY_ALIGN Stored weights_[kVectors][kRows][3];
  HWY_ALIGN Stored initial_[kVectors];
  HWY_ALIGN Stored one_tap_[kVectors][kRows];
  HWY_ALIGN Stored two_taps_[kVectors][kRows];
};

template <int kStride, int kRows, int kVectors>
HWY_NOINLINE HWY_FLATTEN void slide_rows(const Slide& shared, int64_t row, int64_t end) {
  const Slide slide = shared;  // Stores through a byte pointer cannot change a copy.
  const int64_t phases = std::min(slide.width.dilation, slide.width.output);
  Slider<kStride, kRows, kVectors> slider(slide);
  for (; row < end; row += kRows) {
    for (int64_t phase = 0; phase < phases; ++phase) slider.run(row, phase);
  }
}

template <int kStride, int kVectors>
void slide_strip(const Slide& slide) {
  int64_t row = slide.first_row;
  const int64_t end = row + slide.rows;
  if constexpr (kStride == 1) {
    if (slide.height.stride == slide.height.dilation) {
      row = end - slide.rows % 2;
      slide_rows<kStride, 2, kVectors>(slide, slide.first_row, row);
    }
  }
  if (row < end) slide_rows<kStride, 1, kVectors>(slide, row, end);
}

ByteSlideLoop find_quad_slide_loop(int64_t stride, int64_t vectors) {
  constexpr ByteSlideLoop kLoops[2][2] = {{slide_strip<1, 1>, slide_strip<1, 2>},
                                          {slide_strip<2, 1>, slide_strip<2, 2>}};
  return kLoops[stride - 1][vectors - 1];
}

}  // namespace
}  // namespace assay::kernels::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels::conv {

HWY_EXPORT(find_quad_slide_loop);

template <>
ByteSlideLoop quad_slide_loop<ASSAY_ADDS_DOT_PRODUCTS>(int64_t stride, int64_t vectors) {
  return HWY_DYNAMIC_DISPATCH(find_quad_slide_loop)(stride, vectors);
}

}  // namespace assay::kernels::conv
#endif
