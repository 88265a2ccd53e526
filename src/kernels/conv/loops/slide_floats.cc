#include "kernels/conv/loops/slide.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/conv/loops/slide_floats.cc"
#include <hwy/foreach_target.h>

#include "kernels/conv/loops/words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::conv::HWY_NAMESPACE {
namespace {

// Keeps the compiler from giving each column of each row an address of its own.
HWY_INLINE int64_t hidden(int64_t offset) {
  asm("" : "+r"(offset));
  return offset;
}

// Slides along kRows neighbouring rows of outputs. Offsets are in bytes, within a row.
template <int kStride, int kRows, bool kClamps>
class Slider {
 public:
  Slider(const FloatSlide& slide, int64_t row) : slide_(slide) {
    for (int i = 0; i < kInputRows; ++i) inputs_[i] = slide.input_row(row, i);
    for (int i = 0; i < kRows; ++i) outputs_[i] = slide.sums_row(row + i);
  }

  // The outputs that lie a dilation apart share their columns.
  void run_phase(int64_t phase) const {
    const ConvAxis& width = slide_.width;
    const int64_t step = width.dilation * slide_.pixel_bytes;
    const int64_t outputs = (width.output - phase - 1) / width.dilation + 1;
    int64_t at = (phase - width.padding) * slide_.pixel_bytes;
    int64_t to = phase * slide_.pixel_bytes;
    const bool ends_inside = is_inside(at + ((outputs - 1) * kStride + 2) * step);
    start(at, at + step);
    at += (3 - kStride) * step;
    int64_t rest = ends_inside ? outputs : outputs - 1;
    const auto take = [&](auto columns) HWY_ATTR {
      const int64_t groups = rest / columns;
      if (groups > 0) advance<columns>(groups, at, to, step);
      rest -= groups * columns;
      at += groups * columns * kStride * step;
      to += groups * columns * step;
    };
    // Columns that lie 4 KiB apart compete for one set of the first cache.
    const bool crowded = step % 2048 == 0;
    if constexpr (kStride == 1) {
      if (!crowded) take(std::integral_constant<int, 4>());
    }
    if (kStride == 1 || !crowded) take(std::integral_constant<int, 2>());
    take(std::integral_constant<int, 1>());
    if (!ends_inside) end(at, to);
  }

 private:
  static constexpr int kInputRows = (kRows - 1) * kStride + 3;
  // The sums that have had two taps, if the stride is 1, follow those that have had one.
  static constexpr int kCarried = kRows * (3 - kStride);
  static constexpr int kOldest = kCarried - kRows;

  // Scalable vectors cannot form an array. Compilers keep these in registers all the same.
  using Stored = float[hn::MaxLanes(FloatTag())];

  static HWY_INLINE Floats get(const Stored& from) { return hn::Load(FloatTag(), from); }
  static HWY_INLINE void put(Floats v, Stored& to) { hn::Store(v, FloatTag(), to); }
  static HWY_INLINE Floats nth(const std::byte* vectors, int index) {
    return load_as(FloatTag(), vectors + index * vector_bytes());
  }
  static HWY_INLINE void set_nth(Floats v, std::byte* vectors, int index) {
    store_as(v, FloatTag(), vectors + index * vector_bytes());
  }

  bool is_inside(int64_t at) const {
    return at >= 0 && at < slide_.width.input * slide_.pixel_bytes;
  }

  // Calls `body(offset of the channels, their weights, their carried sums)`.
  template <class Body>
  HWY_INLINE void for_each_channel_vector(const Body& body) const {
    const int64_t last = slide_.channels * kWordBytes - vector_bytes();
    const std::byte* weights = slide_.weights;
    std::byte* carry = slide_.carry;
    for (int64_t offset = 0; offset < last + vector_bytes(); offset += vector_bytes()) {
      body(HWY_MIN(offset, last), weights, carry);
      weights += slide_.weights_pitch;
      carry += kCarried * vector_bytes();
    }
  }

  HWY_INLINE Floats add_column(Floats sum, int row, int64_t at, const std::byte* weights,
                               int tap) const {
    for (int i = 0; i < 3; ++i) {
      sum = hn::MulAdd(load_as(FloatTag(), inputs_[row * kStride + i] + at),
                       nth(weights, 1 + 3 * tap + i), sum);
    }
    return sum;
  }

  HWY_INLINE void emit(Floats sum, int row, int64_t to) const {
    const FloatTag d;
    if constexpr (kClamps) sum = clamp_numbers(sum, hn::Set(d, slide_.min), hn::Set(d, slide_.max));
    store_as(sum, d, outputs_[row] + to);
  }

  // The columns before the first that ends an output.
  HWY_NOINLINE HWY_FLATTEN void start(int64_t first, int64_t second) const {
    const Slider self = *this;  // Stores through a byte pointer cannot change a copy.
    const bool has_first = is_inside(first);
    for_each_channel_vector(
        [&](int64_t channel, const std::byte* weights, std::byte* carry) HWY_ATTR {
          HWY_ALIGN Stored sums[kCarried];
          for (int row = 0; row < kRows; ++row) {
            const Floats bias = nth(weights, 0);
            Floats sum = has_first ? self.add_column(bias, row, first + channel, weights, 0) : bias;
            if constexpr (kStride == 1) {
              put(self.add_column(bias, row, second + channel, weights, 0), sums[row]);
              sum = self.add_column(sum, row, second + channel, weights, 1);
            }
            put(sum, sums[kOldest + row]);
          }
          for (int i = 0; i < kCarried; ++i) set_nth(get(sums[i]), carry, i);
        });
  }

  // An output whose last tap is padding.
  HWY_NOINLINE HWY_FLATTEN void end(int64_t at, int64_t to) const {
    const Slider self = *this;
    for_each_channel_vector([&](int64_t channel, const std::byte* weights, std::byte* carry)
                                HWY_ATTR {
                                  for (int row = 0; row < kRows; ++row) {
                                    Floats sum = nth(carry, kOldest + row);
                                    if constexpr (kStride == 2)
                                      sum = self.add_column(sum, row, at + channel, weights, 1);
                                    self.emit(sum, row, to + channel);
                                  }
                                });
  }

  // Loads each row of a column once. Unless it is only a middle tap, it ends one output and starts
  // another.
  template <bool kOnlyMiddle>
  HWY_INLINE void feed(int64_t at, int64_t to, const std::byte* bias, const Stored (&weights)[9],
                       Stored (&sums)[kCarried]) const {
    HWY_ALIGN Stored done[kRows];
#pragma GCC unroll 5
    for (int input = 0; input < kInputRows; ++input) {
      const Floats x = load_as(FloatTag(), inputs_[input] + at);
#pragma GCC unroll 2
      for (int row = 0; row < kRows; ++row) {
        const int i = input - row * kStride;
        if (i < 0 || i > 2) continue;
        const auto add = [&](Stored& sum, int tap) HWY_ATTR {
          put(kOnlyMiddle ? add_product(get(sum), get(weights[3 * tap + i]), x)
                          : add_product(get(sum), x, get(weights[3 * tap + i])),
              sum);
        };
        if (!kOnlyMiddle && i == 0) {
          put(get(sums[kOldest + row]), done[row]);
          put(get(sums[row]), sums[kOldest + row]);
          put(nth(bias, 0), sums[row]);
        }
        if (kOnlyMiddle || kStride == 1) add(sums[kOldest + row], 1);
        if (kOnlyMiddle) continue;
        add(sums[row], 0);
        add(done[row], 2);
        if (i == 2) emit(get(done[row]), row, to);
      }
    }
  }

  template <int kColumns>
  HWY_NOINLINE HWY_FLATTEN void advance(int64_t groups, int64_t first, int64_t first_to,
                                        int64_t step) const {
    const Slider self = *this;
    for (; groups > 0; --groups, first += kColumns * kStride * step, first_to += kColumns * step) {
      self.for_each_channel_vector(
          [&](int64_t channel, const std::byte* packed, std::byte* carry) HWY_ATTR {
            HWY_ALIGN Stored weights[9];
            HWY_ALIGN Stored sums[kCarried];
            for (int i = 0; i < 9; ++i) put(nth(packed, 1 + i), weights[i]);
            for (int i = 0; i < kCarried; ++i) put(nth(carry, i), sums[i]);
            int64_t at = hidden(first + channel);
            int64_t to = hidden(first_to + channel);
#pragma GCC unroll 4
            for (int column = 0; column < kColumns; ++column) {
              if constexpr (kStride == 2) {
                self.template feed<true>(at, to, packed, weights, sums);
                at = hidden(at + step);
              }
              self.template feed<false>(at, to, packed, weights, sums);
              at = hidden(at + step);
              to = hidden(to + step);
            }
            for (int i = 0; i < kCarried; ++i) set_nth(get(sums[i]), carry, i);
          });
    }
  }

  const FloatSlide& slide_;
  const std::byte* inputs_[kInputRows];
  std::byte* outputs_[kRows];
};

template <int kStride, bool kClamps>
void slide_strip(const FloatSlide& slide) {
  const int64_t phases = HWY_MIN(slide.width.dilation, slide.width.output);
  const bool rows_share_inputs = slide.height.stride == kStride * slide.height.dilation;
  const int64_t end = slide.first_row + slide.rows;
  int64_t row = slide.first_row;
  const auto run = [&](const auto& slider) HWY_ATTR {
    for (int64_t phase = 0; phase < phases; ++phase) slider.run_phase(phase);
  };
  for (; rows_share_inputs && row + 2 <= end; row += 2)
    run(Slider<kStride, 2, kClamps>(slide, row));
  for (; row < end; ++row) run(Slider<kStride, 1, kClamps>(slide, row));
}

FloatSlideLoop find_float_slide_loop(int64_t stride, bool clamps) {
  constexpr FloatSlideLoop kLoops[2][2] = {{slide_strip<1, false>, slide_strip<1, true>},
                                           {slide_strip<2, false>, slide_strip<2, true>}};
  return kLoops[stride - 1][clamps ? 1 : 0];
}

}  // namespace
}  // namespace assay::kernels::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels::conv {

HWY_EXPORT(find_float_slide_loop);

FloatSlideLoop float_slide_loop(int64_t stride, bool clamps) {
  return HWY_DYNAMIC_DISPATCH(find_float_slide_loop)(stride, clamps);
}

}  // namespace assay::kernels::conv
#endif
