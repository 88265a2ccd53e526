#include "kernels/conv/winograd_transforms.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/conv/winograd_transforms.cc"
#include <hwy/foreach_target.h>

#include "kernels/conv/words-inl.h"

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

// Each transform along one axis reads `in(i)` and calls `out(i, value)`.

template <int kTile>
struct WeightLine {
  static constexpr int kFrom = 3;
  static constexpr int kTo = kTile + 2;

  template <class In, class Out>
  static HWY_INLINE void apply(const In& in, const Out& out) {
    const auto a = in(0), b = in(1), c = in(2);
    const auto times = [](auto v, int factor) HWY_ATTR {
      return hn::Mul(v, hn::Set(hn::DFromV<decltype(v)>(), factor));
    };
    constexpr int kEnds = kTile == 2 ? 2 : 6;  // The last would be 24. OutputLine has the other 4.
    constexpr int kMiddle = kTile == 2 ? 1 : -4;
    out(0, times(a, kEnds));
    out(1, times(hn::Add(hn::Add(a, c), b), kMiddle));
    out(2, times(hn::Sub(hn::Add(a, c), b), kMiddle));
    if constexpr (kTile == 4) {
      out(3, add_scaled<1>(b, add_scaled<2>(c, a)));
      out(4, subtract_scaled<1>(b, add_scaled<2>(c, a)));
    }
    out(kTile + 1, times(c, kEnds));
  }
};

template <int kTile>
struct InputLine {
  static constexpr int kFrom = kTile + 2;
  static constexpr int kTo = kTile + 2;

  template <class In, class Out>
  static HWY_INLINE void apply(const In& in, const Out& out) {
    const auto x0 = in(0), x1 = in(1), x2 = in(2), x3 = in(3);
    if constexpr (kTile == 2) {
      out(0, hn::Sub(x0, x2));
      out(1, hn::Add(x1, x2));
      out(2, hn::Sub(x2, x1));
      out(3, hn::Sub(x1, x3));
    } else {
      const auto x4 = in(4), x5 = in(5);
      const auto even4 = subtract_scaled<2>(x2, x4), odd4 = subtract_scaled<2>(x1, x3);
      const auto even1 = hn::Sub(x4, x2), odd1 = hn::Sub(x3, x1);
      out(0, add_scaled<2>(hn::Sub(x0, x2), even1));
      out(1, hn::Add(even4, odd4));
      out(2, hn::Sub(even4, odd4));
      out(3, add_scaled<1>(odd1, even1));
      out(4, subtract_scaled<1>(odd1, even1));
      out(5, subtract_scaled<2>(odd1, hn::Sub(x5, x3)));
    }
  }
};

template <int kTile>
struct OutputLine {
  static constexpr int kFrom = kTile + 2;
  static constexpr int kTo = kTile;

  template <class In, class Out>
  static HWY_INLINE void apply(const In& in, const Out& out) {
    const auto sum1 = hn::Add(in(1), in(2)), difference1 = hn::Sub(in(1), in(2));
    if constexpr (kTile == 2) {
      out(0, hn::Add(in(0), sum1));
      out(1, hn::Sub(difference1, in(3)));
    } else {
      const auto sum2 = hn::Add(in(3), in(4)), difference2 = hn::Sub(in(3), in(4));
      const auto first = in(0), last = in(5);
      out(0, hn::Add(hn::Add(sum1, sum2), first));
      out(1, add_scaled<1>(difference2, difference1));
      out(2, add_scaled<2>(sum2, sum1));
      out(3, add_scaled<2>(add_scaled<1>(difference2, last), difference1));
    }
  }
};

// Applies Line down the columns of `from`, then along the first `rows` rows, and calls
// `out(row, column, value)`.
template <class Line, class D, class Out>
HWY_INLINE void transform(D d, const std::byte* from, int64_t row_pitch, int64_t column_pitch,
                          int rows, const Out& out) {
  HWY_ALIGN hn::TFromD<D> half_done[Line::kTo][Line::kFrom][hn::MaxLanes(D())];
  for (int column = 0; column < Line::kFrom; ++column, from += column_pitch) {
    Line::apply([&](int row) HWY_ATTR { return load_as(d, from + row * row_pitch); },
                [&](int row, auto v) HWY_ATTR { hn::Store(v, d, half_done[row][column]); });
  }
  for (int row = 0; row < rows; ++row) {
    Line::apply([&](int column) HWY_ATTR { return hn::Load(d, half_done[row][column]); },
                [&](int column, auto v) HWY_ATTR { out(row, column, v); });
  }
}

template <class D, int kTile>
void transform_weights(const std::byte* taps, int64_t bytes, std::byte* positions) {
  const D d;
  for (int64_t at = 0; at < bytes; at += hn::Lanes(IntTag()) * kWordBytes) {
    transform<WeightLine<kTile>>(
        d, taps + at, 3 * bytes, bytes, kTile + 2, [&](int row, int column, auto v) HWY_ATTR {
          if constexpr (hwy::IsSame<D, FloatTag>())
            v = hn::Div(v, hn::Set(d, kTile == 2 ? 4 : 576));
          store_as(v, d, positions + (row * (kTile + 2) + column) * bytes + at);
        });
  }
}

template <class D, int kTile>
void transform_inputs(Grid staged, std::span<const WinogradTile> tiles, Transformed target) {
  const D d;
  const int64_t pitch = target.position_pitch;
  std::byte* to = target.data;
  for (const WinogradTile tile : tiles) {
    for (int64_t at = 0; at < target.tile_pitch; at += hn::Lanes(IntTag()) * kWordBytes) {
      transform<InputLine<kTile>>(
          d, staged.data + tile.window + at, staged.row_pitch, staged.column_pitch, kTile + 2,
          [&](int row, int column, auto v)
              HWY_ATTR { store_as(v, d, to + at + (row * (kTile + 2) + column) * pitch); });
    }
    to += target.tile_pitch;
  }
}

// The sums have wrapped, but are right modulo 2^32. Multiplying by the inverse of 9 keeps them so,
// and leaves 64 times the result.
template <int kTile, class V>
HWY_INLINE V remove_scale(V v) {
  constexpr int32_t kInverseOfNine = 954437177;
  if constexpr (hwy::IsFloat<hn::TFromV<V>>()) {
    return v;
  } else if constexpr (kTile == 2) {
    return hn::ShiftRight<2>(v);
  } else {
    return hn::ShiftRight<6>(hn::Mul(v, hn::Set(IntTag(), kInverseOfNine)));
  }
}

template <class D, int kTile>
void transform_outputs(Transformed source, std::span<const WinogradTile> tiles,
                       const std::byte* biases, Grid grid, int64_t pixel_pitch) {
  const D d;
  const int64_t pitch = source.position_pitch;
  const std::byte* from = source.data;
  for (const WinogradTile tile : tiles) {
    for (int64_t at = 0; at < source.tile_pitch; at += hn::Lanes(d) * kWordBytes) {
      const auto bias = load_as(d, biases + at);
      std::byte* to = grid.data + tile.pixel * pixel_pitch + at;
      transform<OutputLine<kTile>>(d, from + at, (kTile + 2) * pitch, pitch, tile.rows,
                                   [&](int row, int column, auto v) HWY_ATTR {
                                     if (column > 0 && column >= tile.columns) return;
                                     store_as(
                                         hn::Add(remove_scale<kTile>(v), bias), d,
                                         to + row * grid.row_pitch + column * grid.column_pitch);
                                   });
    }
    from += source.tile_pitch;
  }
}

template <class Operands, class Sums, int kTile>
constexpr WinogradTransforms kTransforms = {transform_weights<Operands, kTile>,
                                            transform_inputs<Operands, kTile>,
                                            transform_outputs<Sums, kTile>};

WinogradTransforms find_transforms(int64_t tile, bool is_float) {
  if (is_float) {
    return tile == 2 ? kTransforms<FloatTag, FloatTag, 2> : kTransforms<FloatTag, FloatTag, 4>;
  }
  return tile == 2 ? kTransforms<PairTag, IntTag, 2> : kTransforms<PairTag, IntTag, 4>;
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

WinogradTransforms winograd_transforms(int64_t tile, bool is_float) {
  return HWY_DYNAMIC_DISPATCH(find_transforms)(tile, is_float);
}

ModerationTest moderation_test(Element element) {
  return HWY_DYNAMIC_DISPATCH(find_moderation_test)(element);
}

}  // namespace assay::kernels::conv
#endif
