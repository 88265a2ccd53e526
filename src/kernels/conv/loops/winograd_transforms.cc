#include "kernels/conv/loops/winograd_transforms.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/conv/loops/winograd_transforms.cc"
#include <hwy/foreach_target.h>

#include "kernels/conv/loops/words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::conv::HWY_NAMESPACE {
namespace {

// a * 2^kPower + b
template <int kPower, class V>
HWY_INLINE V add_scaled(V a, V b) {
  if constexpr (hwy::IsFloat<hn::TFromV<V>>()) {
    return hn::MulAdd(a, hn::Set(hn::DFromV<V>(), 1 << kPower), b);
  } else {
    return hn::Add(hn::ShiftLeft<kPower>(a), b);
  }
}

// b - a * 2^kPower
template <int kPower, class V>
HWY_INLINE V subtract_scaled(V a, V b) {
  if constexpr (hwy::IsFloat<hn::TFromV<V>>()) {
    return hn::NegMulAdd(a, hn::Set(hn::DFromV<V>(), 1 << kPower), b);
  } else {
    return hn::Sub(b, hn::ShiftLeft<kPower>(a));
  }
}

// The algorithms along one axis. Each transform reads `in(i)` and calls `out(i, value)`. Results
// come out kScale times too large in two dimensions.

// F(2, 3)
struct TwoOutputs {
  static constexpr int kOutputs = 2;
  static constexpr int kPositions = 4;
  static constexpr int kScale = 4;

  template <class In, class Out>
  static HWY_INLINE void weights(const In& in, const Out& out) {
    const auto a = in(0), b = in(1), c = in(2);
    out(0, hn::Add(a, a));
    out(1, hn::Add(hn::Add(a, c), b));
    out(2, hn::Sub(hn::Add(a, c), b));
    out(3, hn::Add(c, c));
  }

  template <class In, class Out>
  static HWY_INLINE void inputs(const In& in, const Out& out) {
    const auto x0 = in(0), x1 = in(1), x2 = in(2), x3 = in(3);
    out(0, hn::Sub(x0, x2));
    out(1, hn::Add(x1, x2));
    out(2, hn::Sub(x2, x1));
    out(3, hn::Sub(x1, x3));
  }

  template <class In, class Out>
  static HWY_INLINE void outputs(const In& in, const Out& out) {
    const auto m0 = in(0), m1 = in(1), m2 = in(2), m3 = in(3);
    out(0, hn::Add(hn::Add(m1, m2), m0));
    out(1, hn::Sub(hn::Sub(m1, m2), m3));
  }
};

// F(4, 3)
struct FourOutputs {
  static constexpr int kOutputs = 4;
  static constexpr int kPositions = 6;
  static constexpr int kScale = 576;

  template <class In, class Out>
  static HWY_INLINE void weights(const In& in, const Out& out) {
    const auto a = in(0), b = in(1), c = in(2);
    const auto times = [](auto v, int factor) HWY_ATTR {
      return hn::Mul(v, hn::Set(hn::DFromV<decltype(v)>(), factor));
    };
    out(0, times(a, 6));
    out(1, times(hn::Add(hn::Add(a, c), b), -4));
    out(2, times(hn::Sub(hn::Add(a, c), b), -4));
    out(3, add_scaled<1>(b, add_scaled<2>(c, a)));
    out(4, subtract_scaled<1>(b, add_scaled<2>(c, a)));
    out(5, times(c, 6));  // 24 would overflow int16. `outputs` supplies the other 4.
  }

  template <class In, class Out>
  static HWY_INLINE void inputs(const In& in, const Out& out) {
    const auto x0 = in(0), x1 = in(1), x2 = in(2), x3 = in(3), x4 = in(4), x5 = in(5);
    const auto even4 = subtract_scaled<2>(x2, x4), odd4 = subtract_scaled<2>(x1, x3);
    const auto even1 = hn::Sub(x4, x2), odd1 = hn::Sub(x3, x1);
    out(0, add_scaled<2>(hn::Sub(x0, x2), even1));
    out(1, hn::Add(even4, odd4));
    out(2, hn::Sub(even4, odd4));
    out(3, add_scaled<1>(odd1, even1));
    out(4, subtract_scaled<1>(odd1, even1));
    out(5, subtract_scaled<2>(odd1, hn::Sub(x5, x3)));
  }

  template <class In, class Out>
  static HWY_INLINE void outputs(const In& in, const Out& out) {
    const auto m0 = in(0), m1 = in(1), m2 = in(2), m3 = in(3), m4 = in(4), m5 = in(5);
    const auto sum1 = hn::Add(m1, m2), difference1 = hn::Sub(m1, m2);
    const auto sum2 = hn::Add(m3, m4), difference2 = hn::Sub(m3, m4);
    out(0, hn::Add(hn::Add(sum1, sum2), m0));
    out(1, add_scaled<1>(difference2, difference1));
    out(2, add_scaled<2>(sum2, sum1));
    out(3, add_scaled<2>(add_scaled<1>(difference2, m5), difference1));
  }
};

// With stride 2, two outputs share their middle input, which saves one product in six.
struct TwoStridedOutputs {
  static constexpr int kOutputs = 2;
  static constexpr int kPositions = 5;
  static constexpr int kScale = 1;

  template <class In, class Out>
  static HWY_INLINE void weights(const In& in, const Out& out) {
    const auto a = in(0), b = in(1), c = in(2);
    out(0, a);
    out(1, b);
    out(2, hn::Add(a, c));
    out(3, b);
    out(4, c);
  }

  template <class In, class Out>
  static HWY_INLINE void inputs(const In& in, const Out& out) {
    const auto middle = in(2);
    out(0, hn::Sub(in(0), middle));
    out(1, in(1));
    out(2, middle);
    out(3, in(3));
    out(4, hn::Sub(in(4), middle));
  }

  template <class In, class Out>
  static HWY_INLINE void outputs(const In& in, const Out& out) {
    const auto middle = in(2);
    out(0, hn::Add(hn::Add(in(0), in(1)), middle));
    out(1, hn::Add(hn::Add(in(3), in(4)), middle));
  }
};

// Applies `line` down the columns of a square of side kFrom, then along the first `rows` rows, and
// calls `out(row, column, value)`.
template <int kFrom, int kTo, class D, class Line, class Out>
HWY_INLINE void transform(D d, const Line& line, const std::byte* from, int64_t row_pitch,
                          int64_t column_pitch, int rows, const Out& out) {
  HWY_ALIGN hn::TFromD<D> half_done[kTo][kFrom][hn::MaxLanes(D())];
#pragma GCC unroll 6
  for (int column = 0; column < kFrom; ++column, from += column_pitch) {
    line([&](int row) HWY_ATTR { return load_as(d, from + row * row_pitch); },
         [&](int row, auto v) HWY_ATTR { hn::Store(v, d, half_done[row][column]); });
  }
#pragma GCC unroll 6
  for (int row = 0; row < kTo; ++row) {
    if (row == rows) break;
    line([&](int column) HWY_ATTR { return hn::Load(d, half_done[row][column]); },
         [&](int column, auto v) HWY_ATTR { out(row, column, v); });
  }
}

template <class Method, class D>
HWY_FLATTEN void transform_weights(const std::byte* taps, int64_t bytes, std::byte* positions) {
  constexpr int kSide = Method::kPositions;
  const D d;
  const auto line = [](const auto& in, const auto& out) HWY_ATTR { Method::weights(in, out); };
  for (int64_t at = 0; at < bytes; at += vector_bytes()) {
    const auto put = [&](int row, int column, auto v) HWY_ATTR {
      if constexpr (hwy::IsSame<D, FloatTag>()) v = hn::Div(v, hn::Set(d, Method::kScale));
      store_as(v, d, positions + (row * kSide + column) * bytes + at);
    };
    transform<3, kSide>(d, line, taps + at, 3 * bytes, bytes, kSide, put);
  }
}

template <class Method, class D>
HWY_FLATTEN void transform_inputs(Grid staged, std::span<const WinogradTile> tiles,
                                  Transformed target) {
  constexpr int kSide = Method::kPositions;
  const D d;
  const auto line = [](const auto& in, const auto& out) HWY_ATTR { Method::inputs(in, out); };
  for (const WinogradTile tile : tiles) {
    for (int64_t at = 0; at < target.tile_pitch; at += vector_bytes()) {
      std::byte* to = target.data + at;
      const auto put = [&](int /*row*/, int /*column*/, auto v) HWY_ATTR {
        store_as(v, d, to);
        to += target.position_pitch;
      };
      transform<kSide, kSide>(d, line, staged.data + tile.window + at, staged.row_pitch,
                              staged.column_pitch, kSide, put);
    }
    target.data += target.tile_pitch;
  }
}

// Integer sums have wrapped, but are right modulo 2^32. Multiplying by the inverse of 9 keeps them
// so, and turns a scale of 576 into 64. The scale of floats went into their weights.
template <int kScale, class V>
HWY_INLINE V remove_scale(V v) {
  constexpr int32_t kInverseOfNine = 954437177;
  if constexpr (hwy::IsFloat<hn::TFromV<V>>() || kScale == 1) {
    return v;
  } else if constexpr (kScale == 4) {
    return hn::ShiftRight<2>(v);
  } else {
    return hn::ShiftRight<6>(hn::Mul(v, hn::Set(IntTag(), kInverseOfNine)));
  }
}

template <class Method, class D>
HWY_FLATTEN void transform_outputs(Transformed source, std::span<const WinogradTile> tiles,
                                   const std::byte* biases, Grid grid, int64_t pixel_pitch) {
  constexpr int kSide = Method::kPositions;
  const D d;
  const auto line = [](const auto& in, const auto& out) HWY_ATTR { Method::outputs(in, out); };
  for (const WinogradTile tile : tiles) {
    for (int64_t at = 0; at < source.tile_pitch; at += vector_bytes()) {
      const auto bias = load_as(d, biases + at);
      std::byte* to = grid.data + tile.pixel * pixel_pitch + at;
      const auto put = [&](int row, int column, auto v) HWY_ATTR {
        if (column > 0 && column >= tile.columns) return;
        store_as(hn::Add(remove_scale<Method::kScale>(v), bias), d,
                 to + row * grid.row_pitch + column * grid.column_pitch);
      };
      transform<kSide, Method::kOutputs>(d, line, source.data + at, kSide * source.position_pitch,
                                         source.position_pitch, tile.rows, put);
    }
    source.data += source.tile_pitch;
  }
}

template <class Method>
WinogradTransforms transforms_of(bool is_float) {
  if (is_float) {
    return {transform_weights<Method, FloatTag>, transform_inputs<Method, FloatTag>,
            transform_outputs<Method, FloatTag>};
  }
  return {transform_weights<Method, PairTag>, transform_inputs<Method, PairTag>,
          transform_outputs<Method, IntTag>};
}

WinogradTransforms find_transforms(WinogradShape shape, bool is_float) {
  if (shape.stride == 2) return transforms_of<TwoStridedOutputs>(is_float);
  return shape.tile == 2 ? transforms_of<TwoOutputs>(is_float)
                         : transforms_of<FourOutputs>(is_float);
}

template <class T>
bool are_moderate(const void* values, int64_t count) {
  const IntTag d;
  Ints largest = hn::Zero(d);  // As integers, NaNs lie above every number.
  for_each_vector(d, count, [&](int64_t at, int64_t lanes) HWY_ATTR {
    const Floats v = load_wide(static_cast<const T*>(values) + at, lanes);
    largest = hn::Max(largest, hn::BitCast(d, hn::Abs(v)));
  });
  return hn::ReduceMax(d, largest) < hwy::BitCastScalar<int32_t>(0x1p50F);
}

ModerationTest find_moderation_test(Element element) {
  if (element == Element::kFloat16) return are_moderate<hwy::float16_t>;
  return element == Element::kBfloat16 ? are_moderate<hwy::bfloat16_t> : are_moderate<float>;
}

}  // namespace
}  // namespace assay::kernels::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels::conv {

HWY_EXPORT(find_transforms);
HWY_EXPORT(find_moderation_test);

WinogradTransforms winograd_transforms(WinogradShape shape, bool is_float) {
  return HWY_DYNAMIC_DISPATCH(find_transforms)(shape, is_float);
}

ModerationTest moderation_test(Element element) {
  return HWY_DYNAMIC_DISPATCH(find_moderation_test)(element);
}

}  // namespace assay::kernels::conv
#endif
