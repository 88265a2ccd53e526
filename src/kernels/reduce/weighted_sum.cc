#include "kernels/reduce/weighted_sum.h"

#include "kernels/range_kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/reduce/weighted_sum.cc"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::HWY_NAMESPACE {
namespace {

// Rows are short, and a longer vector would take longer to add up.
using WordTag = hn::Full128<int16_t>;

HWY_INLINE auto load_words(const int16_t* from, size_t lanes) {
  return load(WordTag(), from, lanes);
}

HWY_INLINE auto load_words(const int8_t* from, size_t lanes) {
  return hn::PromoteTo(WordTag(), load(hn::Rebind<int8_t, WordTag>(), from, lanes));
}

template <class T>
void sum_rows(const WeightedSum& sum, const Arguments& arguments, int64_t begin, int64_t end) {
  const WordTag d;
  const hn::Repartition<int32_t, WordTag> d32;
  const int64_t lanes = hn::Lanes(d);
  const int64_t length = sum.length;
  const int64_t rows = std::ssize(sum.weights) / length;
  const auto zero_point = hn::Set(d, sum.zero_point);
  const T* x = static_cast<const T*>(arguments.inputs[0]) + begin * rows * length;
  int32_t* y = static_cast<int32_t*>(arguments.outputs[0]) + begin * rows;
  for (int64_t item = begin; item < end; ++item) {
    const int16_t* weights = sum.weights.data();
    for (int64_t row = 0; row < rows; ++row, x += length, weights += length) {
      auto total = hn::Zero(d32);
      for (int64_t k = 0; k < length; k += lanes) {
        const int64_t count = HWY_MIN(lanes, length - k);
        const auto centred = hn::Sub(load_words(x + k, count), zero_point);
        total =
            hn::Add(total, hn::WidenMulPairwiseAdd(d32, centred, load_words(weights + k, count)));
      }
      *y++ = hn::ReduceSum(d32, total);
    }
  }
}

RangeLoop<WeightedSum> sum_loop(Element element) {
  return element == Element::kInt8 ? &sum_rows<int8_t> : &sum_rows<int16_t>;
}

}  // namespace
}  // namespace assay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels {

HWY_EXPORT(sum_loop);

std::unique_ptr<Kernel> make_weighted_sum(const WeightedSum& sum) {
  return make_range_kernel("weighted_sum", sum, HWY_DYNAMIC_DISPATCH(sum_loop)(sum.element),
                           sum.batch, std::ssize(sum.weights));
}

}  // namespace assay::kernels
#endif
