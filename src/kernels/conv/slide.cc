#include "kernels/conv/slide.h"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/conv/slide.cc"
#include <hwy/foreach_target.h>

#include "kernels/conv/words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::conv::HWY_NAMESPACE {
namespace {

// The state of kRows neighbouring output rows, whose inputs are kRows + 2 rows.
template <class T, int kRows, int kVectors>
class Slider {
 public:
  using Column = std::array<const std::byte*, kRows + 2>;

  explicit Slider(const Slide& slide)
      : padding_(slide.padding),
        row_bytes_(slide.width.input * slide.pixel_bytes),
        sums_row_pitch_(slide.width.output * slide.sums_pitch) {
#pragma GCC unroll 18
    for (int i = 0; i < 3 * kWords * kVectors; ++i) {
      hn::Store(load_as(Tag(), slide.weights + i * vector_bytes()), Tag(), weights_[i]);
    }
    for (int i = 0; i < kVectors; ++i) {
      hn::Store(load_as(Tag(), slide.initial + i * vector_bytes()), Tag(), initial_[i]);
    }
  }

  HWY_INLINE void start_row(const Slide& slide, int64_t row) {
    const ConvAxis& height = slide.height;
    for (int i = 0; i < kRows + 2; ++i) {
      const int64_t y = row * height.stride + i * height.dilation - height.padding;
      rows_[i] = y >= 0 && y < height.input ? slide.image + y * row_bytes_ : padding_;
    }
  }

  HWY_INLINE Column inside(int64_t offset) const {
    Column column;
    for (int i = 0; i < kRows + 2; ++i) column[i] = rows_[i] + offset;
    return column;
  }

  HWY_INLINE Column anywhere(int64_t offset) const {
    if (offset >= 0 && offset < row_bytes_) return inside(offset);
    Column column;
    column.fill(padding_);
    return column;
  }

  // Feeds `column` to the outputs that have it as tap 0, 1 or 2, as the flags say. Those that
  // have had their last tap go to `to`.
  template <bool kFirst, bool kMiddle, bool kLast>
  HWY_INLINE void feed(const Column& column, std::byte* to = nullptr) {
#pragma GCC unroll 4
    for (int i = 0; i < kVectors * kRows; ++i) {
      const int vector = i / kRows;
      const int row = i % kRows;
      const auto add = [&](auto sum, int tap)
                           HWY_ATTR { return add_column(sum, &column[row], tap, vector); };
      const auto first = add(hn::Load(Tag(), initial_[vector]), 0);
      const auto middle = add(hn::Load(Tag(), partial_[0][i]), 1);
      const auto last = add(hn::Load(Tag(), partial_[1][i]), 2);
      if (kFirst) hn::Store(first, Tag(), partial_[0][i]);
      if (kMiddle) hn::Store(middle, Tag(), partial_[1][i]);
      if (kLast) hn::Store(last, Tag(), done_[i]);
    }
#pragma GCC unroll 4
    for (int i = 0; kLast && i < kVectors * kRows; ++i) {
      store_as(hn::Load(Tag(), done_[i]), Tag(),
               to + i % kRows * sums_row_pitch_ + i / kRows * vector_bytes());
    }
  }

 private:
  using Tag = WideTag<T>;
  static constexpr int kWords = hwy::IsInteger<T>() ? 2 : 3;  // Of a column.

  HWY_INLINE hn::Vec<Tag> add_column(hn::Vec<Tag> sum, const std::byte* const* pixels, int tap,
                                     int vector) const {
    const auto weights = [&](auto d, int word) HWY_ATTR {
      return hn::BitCast(d, hn::Load(Tag(), weights_[(tap * kWords + word) * kVectors + vector]));
    };
    const auto pixel = [&](int i)
                           HWY_ATTR { return pixels[i] + vector * hn::Lanes(Tag()) * sizeof(T); };
    if constexpr (hwy::IsInteger<T>()) {
      // The upper half of the third row's word meets a zero weight.
      const Pairs third = as_pairs(load_wide(reinterpret_cast<const T*>(pixel(2))));
      sum = add_pairs(sum, interleave<T>(pixel(0), pixel(1)), weights(PairTag(), 0));
      return add_pairs(sum, third, weights(PairTag(), 1));
    } else {
      for (int i = 0; i < 3; ++i)
        sum = hn::MulAdd(load_as(Tag(), pixel(i)), weights(Tag(), i), sum);
      return sum;
    }
  }

  const std::byte* padding_;
  int64_t row_bytes_;
  int64_t sums_row_pitch_;
  Column rows_;
  HWY_ALIGN hn::TFromD<Tag> weights_[3 * kWords * kVectors][hn::MaxLanes(Tag())];
  HWY_ALIGN hn::TFromD<Tag> initial_[kVectors][hn::MaxLanes(Tag())];
  // Sums that have had one tap, two and three. Compilers keep these in registers.
  HWY_ALIGN hn::TFromD<Tag> partial_[2][kVectors * kRows][hn::MaxLanes(Tag())] = {};
  HWY_ALIGN hn::TFromD<Tag> done_[kVectors * kRows][hn::MaxLanes(Tag())];
};

template <class T, int kStride, int kRows, int kVectors>
HWY_INLINE void slide_along(Slider<T, kRows, kVectors>& slider, const Slide& slide, int64_t row) {
  const ConvAxis& width = slide.width;
  const int64_t step = width.dilation * slide.pixel_bytes;
  const int64_t sums_step = width.dilation * slide.sums_pitch;
  std::byte* const sums = slide.sums + (row - slide.first_row) * width.output * slide.sums_pitch;
  slider.start_row(slide, row);
  // The outputs that lie a dilation apart share their columns.
  for (int64_t phase = 0; phase < width.dilation && phase < width.output; ++phase) {
    int64_t at = (phase - width.padding) * slide.pixel_bytes;
    std::byte* to = sums + phase * slide.sums_pitch;
    const std::byte* const end = sums + (width.output - width.dilation) * slide.sums_pitch;
    slider.template feed<true, false, false>(slider.anywhere(at));
    if (kStride == 1) slider.template feed<true, true, false>(slider.anywhere(at += step));
    for (; to < end; to += sums_step) {
      if (kStride == 2) slider.template feed<false, true, false>(slider.inside(at += step));
      slider.template feed<true, kStride == 1, true>(slider.inside(at += step), to);
    }
    if (kStride == 2) slider.template feed<false, true, false>(slider.anywhere(at += step));
    slider.template feed<false, false, true>(slider.anywhere(at + step), to);
  }
}

template <class T, int kStride, int kVectors>
HWY_FLATTEN void slide_strip(const Slide& shared) {
  const Slide slide = shared;
  const int64_t end = slide.first_row + slide.rows;
  int64_t row = slide.first_row;
  // Floats wait on their loads, of which two rows need fewer.
  if constexpr (hwy::IsFloat<T>() && kStride == 1) {
    if (slide.height.stride == slide.height.dilation) {
      Slider<T, 2, kVectors> slider(slide);
      for (; row + 2 <= end; row += 2) slide_along<T, kStride>(slider, slide, row);
    }
  }
  Slider<T, 1, kVectors> slider(slide);
  for (; row < end; ++row) slide_along<T, kStride>(slider, slide, row);
}

template <class T>
constexpr SlideLoop kLoops[2][2] = {{slide_strip<T, 1, 1>, slide_strip<T, 1, 2>},
                                    {slide_strip<T, 2, 1>, slide_strip<T, 2, 2>}};

SlideLoop find_slide_loop(Element input, int64_t stride, int64_t vectors) {
  return (input == Element::kInt8 ? kLoops<int8_t> : kLoops<float>)[stride - 1][vectors - 1];
}

}  // namespace
}  // namespace assay::kernels::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels::conv {

HWY_EXPORT(find_slide_loop);

SlideLoop slide_loop(Element input, int64_t stride, int64_t vectors) {
  return HWY_DYNAMIC_DISPATCH(find_slide_loop)(input, stride, vectors);
}

}  // namespace assay::kernels::conv
#endif
