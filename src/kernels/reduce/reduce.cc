#include "kernels/reduce/reduce.h"

#include <algorithm>

#include "kernels/range_kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/reduce/reduce.cc"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::HWY_NAMESPACE {
namespace {

using Kind = Reduction::Kind;

template <Kind kKind, class V>
HWY_INLINE V combine(V a, V b, bool ignore_nan) {
  if constexpr (kKind == Kind::kSum) return hn::Add(a, b);
  return kKind == Kind::kMaximum ? maximum(a, b, ignore_nan) : minimum(a, b, ignore_nan);
}

// Each lane reduces a column of [length, inner].
template <Kind kKind, class T, class Result>
void reduce_columns(const T* x, int64_t length, int64_t inner, bool ignore_nan, Result* y) {
  for_each_vector(IntTag(), inner, [&](int64_t column, int64_t lanes) HWY_ATTR {
    auto result = load_wide(x + column, lanes);
    for (int64_t i = 1; i < length; ++i) {
      result = combine<kKind>(result, load_wide(x + i * inner + column, lanes), ignore_nan);
    }
    store_narrow(result, y + column, lanes);
  });
}

// Integers give the same result in any order, so the lanes are reduced as a tree.
template <Kind kKind, class T, class Result>
HWY_INLINE void reduce_integer_row(const T* x, int64_t length, Result* y) {
  const IntTag d;
  const int64_t lanes = hn::Lanes(d);
  const int64_t first = (length - 1) % lanes + 1;
  // The first vector may overlap the second, which only a sum minds.
  Ints result = load_wide(x);
  if constexpr (kKind == Kind::kSum) result = hn::IfThenElseZero(hn::FirstN(d, first), result);
  for (int64_t i = first; i < length; i += lanes) {
    result = combine<kKind>(result, load_wide(x + i), false);
  }
  *y = static_cast<Result>(kKind == Kind::kSum       ? hn::ReduceSum(d, result)
                           : kKind == Kind::kMaximum ? hn::ReduceMax(d, result)
                                                     : hn::ReduceMin(d, result));
}

// A row of floats is folded into four vectors that do not wait for each other, then into one, and
// last its lanes are reduced with what is left.
template <Kind kKind>
HWY_INLINE void reduce_float_row(const float* x, int64_t length, bool ignore_nan, float* y) {
  const FloatTag d;
  const int64_t lanes = hn::Lanes(d);
  const auto with = [&](Floats a, Floats b) HWY_ATTR { return combine<kKind>(a, b, ignore_nan); };
  const auto vector = [&](int64_t at) HWY_ATTR { return hn::LoadU(d, x + at); };
  Floats all = vector(0);
  int64_t i = lanes;
  if (length >= 4 * lanes) {
    Floats second = vector(lanes), third = vector(2 * lanes), fourth = vector(3 * lanes);
    for (i = 4 * lanes; i + 4 * lanes <= length; i += 4 * lanes) {
      all = with(all, vector(i));
      second = with(second, vector(i + lanes));
      third = with(third, vector(i + 2 * lanes));
      fourth = with(fourth, vector(i + 3 * lanes));
    }
    all = with(with(all, second), with(third, fourth));
  }
  for (; i + lanes <= length; i += lanes) all = with(all, vector(i));
  HWY_ALIGN float columns[hn::MaxLanes(d)];
  hn::Store(all, d, columns);
  Floats result = hn::Set(d, columns[0]);
  for (int64_t lane = 1; lane < lanes; ++lane) result = with(result, hn::Set(d, columns[lane]));
  for (; i < length; ++i) result = with(result, hn::Set(d, x[i]));
  *y = hn::GetLane(result);
}

template <Kind kKind, class T>
void reduce(const Reduction& reduction, const Arguments& arguments, int64_t begin, int64_t end) {
  using Result = hwy::If<kKind == Kind::kSum, hn::TFromD<WideTag<T>>, T>;
  const int64_t length = reduction.shape.length;
  const int64_t inner = reduction.shape.inner;
  for (int64_t item = begin; item < end; ++item) {
    const T* x = static_cast<const T*>(arguments.inputs[0]) + item * length * inner;
    Result* y = static_cast<Result*>(arguments.outputs[0]) + item * inner;
    if (inner != 1 || length < static_cast<int64_t>(hn::Lanes(IntTag()))) {
      reduce_columns<kKind>(x, length, inner, reduction.ignore_nan, y);
    } else if constexpr (hwy::IsInteger<T>()) {
      reduce_integer_row<kKind>(x, length, y);
    } else {
      reduce_float_row<kKind>(x, length, reduction.ignore_nan, y);
    }
    if constexpr (sizeof(Result) > sizeof(T)) {
      for (int64_t i = 0; i < inner; ++i)
        y[i] = static_cast<Result>(y[i] - length * reduction.zero_point);
    }
  }
}

template <class T>
RangeLoop<Reduction> loop_of(Kind kind) {
  if (kind == Kind::kMaximum) return &reduce<Kind::kMaximum, T>;
  if (kind == Kind::kMinimum) return &reduce<Kind::kMinimum, T>;
  return &reduce<Kind::kSum, T>;
}

RangeLoop<Reduction> reduction_loop(Element element, Kind kind) {
  if (element == Element::kInt8) return loop_of<int8_t>(kind);
  if (element == Element::kInt16) return loop_of<int16_t>(kind);
  if (element == Element::kInt32) return loop_of<int32_t>(kind);
  return element == Element::kFloat32 ? loop_of<float>(kind) : nullptr;
}

}  // namespace
}  // namespace assay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels {

HWY_EXPORT(reduction_loop);

std::unique_ptr<Kernel> make_reduction(const Reduction& reduction) {
  const ReducedShape& shape = reduction.shape;
  return make_range_kernel("reduce", reduction,
                           HWY_DYNAMIC_DISPATCH(reduction_loop)(reduction.element, reduction.kind),
                           shape.outer, shape.length * shape.inner);
}

}  // namespace assay::kernels
#endif
