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

// A long row of floats is folded into the columns of one vector, which are then reduced with what
// is left.
template <Kind kKind, class T, class Result>
void reduce_row(const T* x, int64_t length, bool ignore_nan, Result* y) {
  const int64_t lanes = hn::Lanes(IntTag());
  if (length < 2 * lanes) return reduce_columns<kKind>(x, length, 1, ignore_nan, y);
  Result partial[2 * hn::MaxLanes(IntTag())];
  const int64_t rest = length % lanes;
  reduce_columns<kKind>(x, length / lanes, lanes, ignore_nan, partial);
  std::copy_n(x + length - rest, rest, partial + lanes);
  reduce_columns<kKind>(partial, lanes + rest, 1, ignore_nan, y);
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
      reduce_row<kKind>(x, length, reduction.ignore_nan, y);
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
