#include "kernels/range_kernel.h"
#include "kernels/reduce/reduce.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/reduce/arg_max.cc"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::HWY_NAMESPACE {
namespace {

HWY_INLINE void store_index(Element element, void* indices, int64_t at, int64_t index) {
  if (element == Element::kInt64) {
    static_cast<int64_t*>(indices)[at] = index;
  } else {
    static_cast<int32_t*>(indices)[at] = static_cast<int32_t>(index);
  }
}

template <class V>
HWY_INLINE auto replaces(V value, V best, bool ignore_nan) {
  if constexpr (hwy::IsInteger<hn::TFromV<V>>()) {
    return hn::Gt(value, best);
  } else {
    const auto nan_decides = ignore_nan ? hn::AndNot(hn::IsNaN(value), hn::IsNaN(best))
                                        : hn::AndNot(hn::IsNaN(best), hn::IsNaN(value));
    return hn::Or(hn::Gt(value, best), nan_decides);
  }
}

// Each lane searches a column of [length, inner].
template <class T>
void search_columns(const ArgMax& problem, const Arguments& arguments, int64_t begin, int64_t end) {
  const IntTag d;
  const int64_t length = problem.shape.length;
  const int64_t inner = problem.shape.inner;
  for (int64_t item = begin; item < end; ++item) {
    const T* x = static_cast<const T*>(arguments.inputs[0]) + item * length * inner;
    for_each_vector(d, inner, [&](int64_t column, int64_t lanes) HWY_ATTR {
      auto best = load_wide(x + column, lanes);
      Ints index = hn::Zero(d);
      for (int32_t i = 1; i < length; ++i) {
        const auto value = load_wide(x + i * inner + column, lanes);
        const auto better = replaces(value, best, problem.ignore_nan);
        best = hn::IfThenElse(better, value, best);
        index = hn::IfThenElse(hn::RebindMask(d, better), hn::Set(d, i), index);
      }
      int32_t found[hn::MaxLanes(d)];
      hn::StoreU(index, d, found);
      for (int64_t lane = 0; lane < lanes; ++lane) {
        store_index(problem.index, arguments.outputs[0], item * inner + column + lane, found[lane]);
      }
    });
  }
}

// The maximum of a row of integers, and then its place.
template <class T>
void search_rows(const ArgMax& problem, const Arguments& arguments, int64_t begin, int64_t end) {
  const hn::CappedTag<T, 32 / sizeof(T)>
      d;  // Most rows are short, and wider vectors reduce slowly.
  const int64_t length = problem.shape.length;
  const int64_t lanes = hn::Lanes(d);
  const T* input = static_cast<const T*>(arguments.inputs[0]);
  const int64_t total = problem.shape.outer * length;
  const Element index_element = problem.index;
  void* indices = arguments.outputs[0];
  const auto in_row = hn::FirstN(d, length < lanes ? length : lanes);
  const auto lowest = hn::Set(d, hwy::LowestValue<T>());
  for (int64_t item = begin; item < end; ++item) {
    const T* x = input + item * length;
    // A short row is read together with the rows after it, which is faster than a partial load.
    const auto first =
        hn::IfThenElse(in_row, load(d, x, HWY_MIN(lanes, total - item * length)), lowest);
    const auto later = [&](int64_t i) { return HWY_MIN(i, length - lanes); };
    auto largest = first;
    for (int64_t i = lanes; i < length; i += lanes) {
      largest = hn::Max(largest, hn::LoadU(d, x + later(i)));
    }
    largest = hn::MaxOfLanes(d, largest);
    int64_t start = 0;
    auto found = hn::Eq(first, largest);
    while (hn::AllFalse(d, found)) {
      start = later(start + lanes);
      found = hn::Eq(hn::LoadU(d, x + start), largest);
    }
    store_index(index_element, indices, item, start + hn::FindKnownFirstTrue(d, found));
  }
}

template <class T>
RangeLoop<ArgMax> integer_loop(const ArgMax& problem) {
  return problem.shape.inner == 1 ? &search_rows<T> : &search_columns<T>;
}

RangeLoop<ArgMax> arg_max_loop(const ArgMax& problem) {
  if (problem.element == Element::kInt8) return integer_loop<int8_t>(problem);
  if (problem.element == Element::kInt16) return integer_loop<int16_t>(problem);
  if (problem.element == Element::kInt32) return integer_loop<int32_t>(problem);
  return problem.element == Element::kFloat32 ? &search_columns<float> : nullptr;
}

}  // namespace
}  // namespace assay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels {

HWY_EXPORT(arg_max_loop);

std::unique_ptr<Kernel> make_arg_max(const ArgMax& arg_max) {
  const ReducedShape& shape = arg_max.shape;
  return make_range_kernel("arg_max", arg_max, HWY_DYNAMIC_DISPATCH(arg_max_loop)(arg_max),
                           shape.outer, shape.length * shape.inner);
}

}  // namespace assay::kernels
#endif
