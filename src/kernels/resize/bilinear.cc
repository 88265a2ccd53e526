#include <bit>
#include <utility>

#include "base/sizes.h"
#include "kernels/range_kernel.h"
#include "kernels/resize/resize.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/resize/bilinear.cc"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::HWY_NAMESPACE {
namespace {

// One row of the input at the output's width.
void stretch_row(const IntegerResize& resize, const int8_t* row, int32_t* stretched) {
  const IntTag d;
  const int64_t channels = resize.channels;
  for (const LinearTap<int32_t> tap : resize.columns) {
    for_each_vector(d, channels, [&](int64_t c, int64_t lanes) HWY_ATTR {
      const Ints left = load_wide(row + tap.first * channels + c, lanes);
      const Ints right = load_wide(row + tap.second * channels + c, lanes);
      const Ints sum = hn::MulAdd(left, hn::Set(d, tap.first_weight),
                                  hn::Mul(right, hn::Set(d, tap.second_weight)));
      store(sum, d, stretched + c, lanes);
    });
    stretched += channels;
  }
}

struct RowPair {
  const int32_t* top;
  const int32_t* bottom;
  LinearTap<int32_t> tap;
  int64_t length;
};

template <class T, class Finish>
HWY_INLINE void mix_rows(RowPair rows, T* output, const Finish& finish) {
  const IntTag d;
  for_each_vector(d, rows.length, [&](int64_t i, int64_t lanes) HWY_ATTR {
    Ints sum = hn::Mul(load_wide(rows.top + i, lanes), hn::Set(d, rows.tap.first_weight));
    sum = hn::MulAdd(load_wide(rows.bottom + i, lanes), hn::Set(d, rows.tap.second_weight), sum);
    store_narrow(finish(sum), output + i, lanes);
  });
}

void mix_and_scale_rows(RowPair rows, ResizeScaling scaling, int8_t* output) {
  const IntTag d;
  const Scale scale = scaling.scale;
  const auto break_ties = [&](Ints sum) HWY_ATTR {
    return scaling.ties_away ? hn::Add(sum, hn::BroadcastSignBit(sum)) : sum;
  };
  const auto multiplier = static_cast<uint32_t>(scale.multiplier);
  const int shift = scale.shift - std::countr_zero(multiplier);
  const bool rounds_once = scaling.rounding == Rounding::kSingle || !scale.can_round_twice();
  if (std::has_single_bit(multiplier) && rounds_once && shift > 0 && shift <= 22) {
    const Ints half_and_zero_point = hn::Set(d, (2 * scaling.zero_point + 1) * (1 << (shift - 1)));
    mix_rows(rows, output, [&](Ints sum) HWY_ATTR {
      return hn::Shr(hn::Add(break_ties(sum), half_and_zero_point), hn::Set(d, shift));
    });
  } else {
    mix_rows(rows, output, [&](Ints sum) HWY_ATTR {
      sum = multiply_shift(break_ties(sum), hn::Set(d, scale.multiplier), scale.shift,
                           scaling.rounding);
      return hn::Add(sum, hn::Set(d, scaling.zero_point));
    });
  }
}

// Keeps the last two rows that were stretched, since the next output row mostly mixes the same.
void resize_integer_rows(const IntegerResize& resize, const Arguments& arguments, int64_t begin,
                         int64_t end) {
  struct Stretched {
    int32_t* values;
    int64_t row;
  };
  const int64_t length = resize.row_length();
  auto* scratch = reinterpret_cast<int32_t*>(arguments.scratch);
  Stretched top{scratch, -1};
  Stretched bottom{scratch + length, -1};
  const auto provide = [&](Stretched& stretched, int64_t row) HWY_ATTR {
    if (std::exchange(stretched.row, row) == row) return;
    const auto* input = static_cast<const int8_t*>(arguments.inputs[0]);
    stretch_row(resize, input + row * resize.input_width * resize.channels, stretched.values);
  };
  for (int64_t row = begin; row < end; ++row) {
    const LinearTap<int32_t>& tap = resize.row_tap(row);
    const int64_t top_row = resize.first_row(row) + tap.first;
    if (top.row != top_row && bottom.row == top_row) std::swap(top, bottom);
    provide(top, top_row);
    provide(bottom, resize.first_row(row) + tap.second);
    const RowPair rows{top.values, bottom.values, tap, length};
    if (resize.scaling) {
      mix_and_scale_rows(rows, *resize.scaling,
                         static_cast<int8_t*>(arguments.outputs[0]) + row * length);
    } else {
      mix_rows(rows, static_cast<int32_t*>(arguments.outputs[0]) + row * length,
               [](Ints sum) HWY_ATTR { return sum; });
    }
  }
}

HWY_INLINE Floats load_real(const float* from, int64_t lanes) { return load_wide(from, lanes); }

HWY_INLINE Floats load_real(const int8_t* from, int64_t lanes) {
  return hn::ConvertTo(FloatTag(), hn::Add(load_wide(from, lanes), hn::Set(IntTag(), 128)));
}

HWY_INLINE void store_real(Floats v, float* to, int64_t lanes) { store_narrow(v, to, lanes); }

HWY_INLINE void store_real(Floats v, int8_t* to, int64_t lanes) {
  const Ints rounded = hn::FloorInt(hn::Add(v, hn::Set(FloatTag(), 0.5F)));
  store_narrow(hn::Sub(rounded, hn::Set(IntTag(), 128)), to, lanes);
}

template <class T>
void resize_float_rows(const FloatResize& resize, const Arguments& arguments, int64_t begin,
                       int64_t end) {
  const FloatTag d;
  const int64_t channels = resize.channels;
  const int64_t row_stride = resize.input_width * channels;
  T* output = static_cast<T*>(arguments.outputs[0]) + begin * resize.row_length();
  for (int64_t row = begin; row < end; ++row) {
    const T* image =
        static_cast<const T*>(arguments.inputs[0]) + resize.first_row(row) * row_stride;
    const LinearTap<float> y = resize.row_tap(row);
    for (const LinearTap<float> x : resize.columns) {
      for_each_vector(d, channels, [&](int64_t c, int64_t lanes) HWY_ATTR {
        const auto term = [&](int64_t iy, float wy, int64_t ix, float wx) HWY_ATTR {
          const Floats value = load_real(image + iy * row_stride + ix * channels + c, lanes);
          return hn::Mul(hn::Mul(value, hn::Set(d, wy)), hn::Set(d, wx));
        };
        Floats sum = term(y.first, y.first_weight, x.first, x.first_weight);
        sum = hn::Add(sum, term(y.second, y.second_weight, x.first, x.first_weight));
        sum = hn::Add(sum, term(y.first, y.first_weight, x.second, x.second_weight));
        sum = hn::Add(sum, term(y.second, y.second_weight, x.second, x.second_weight));
        store_real(sum, output + c, lanes);
      });
      output += channels;
    }
  }
}

RangeLoop<IntegerResize> integer_resize_loop() { return &resize_integer_rows; }
RangeLoop<FloatResize> float_resize_loop(Element element) {
  return element == Element::kInt8 ? &resize_float_rows<int8_t> : &resize_float_rows<float>;
}

}  // namespace
}  // namespace assay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels {

HWY_EXPORT(integer_resize_loop);
HWY_EXPORT(float_resize_loop);

std::unique_ptr<Kernel> make_integer_bilinear_resize(const IntegerResize& resize, int threads) {
  const int64_t two_rows = 2 * resize.row_length();
  return make_range_kernel("resize_bilinear", resize, HWY_DYNAMIC_DISPATCH(integer_resize_loop)(),
                           resize.output_rows(), two_rows,
                           {two_rows * int64_t{sizeof(int32_t)}, threads});
}

std::unique_ptr<Kernel> make_float_bilinear_resize(const FloatResize& resize, Element element) {
  return make_range_kernel("resize_bilinear", resize,
                           HWY_DYNAMIC_DISPATCH(float_resize_loop)(element), resize.output_rows(),
                           4 * resize.row_length());
}

}  // namespace assay::kernels
#endif
