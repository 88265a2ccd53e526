#include "kernels/softmax/softmax.h"

#include <algorithm>

#include "base/fixed_math.h"
#include "kernels/range_kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/softmax/softmax.cc"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::HWY_NAMESPACE {
namespace {

// The exponentials are summed as Q12.19 numbers.
constexpr int kSumFractionBits = 19;

template <class T>
void normalize_row(const int32_t* exponentials, const int8_t* x, int64_t length, T* y) {
  const IntTag d;
  int8_t largest = x[0];
  for (int64_t i = 1; i < length; ++i) largest = std::max(largest, x[i]);
  int64_t sum = 0;
  for (int64_t i = 0; i < length; ++i) {
    sum += apply_scale(exponentials[largest - x[i]], {1, 31 - kSumFractionBits});
  }

  const Reciprocal inverse = fixed_reciprocal(sum);
  const int shift = inverse.exponent - kSumFractionBits + 31 - 8 * int{sizeof(T)};
  // Shifted by more than 31 bits, every share rounds to 0.
  const Ints fraction = hn::Set(d, shift > 31 ? 0 : static_cast<int32_t>(inverse.fraction));
  for_each_vector(d, length, [&](int64_t i, int64_t lanes) HWY_ATTR {
    // The mask is for the lanes beyond a short row.
    const Ints steps =
        hn::And(hn::Sub(hn::Set(d, largest), load_wide(x + i, lanes)), hn::Set(d, 255));
    const Ints share =
        multiply_shift(hn::GatherIndex(d, exponentials, steps), fraction, 31, Rounding::kSingle);
    const Ints result = hn::RoundingShiftRightSame(share, std::min(shift, 31));
    store_narrow(hn::Add(result, hn::Set(d, hwy::LowestValue<T>())), y + i, lanes);
  });
}

template <class T>
void normalize_rows(const QuantizedSoftmax& softmax, const Arguments& arguments, int64_t begin,
                    int64_t end) {
  const int64_t length = softmax.length;
  for (int64_t row = begin; row < end; ++row) {
    normalize_row(softmax.exponentials.data(),
                  static_cast<const int8_t*>(arguments.inputs[0]) + row * length, length,
                  static_cast<T*>(arguments.outputs[0]) + row * length);
  }
}

RangeLoop<QuantizedSoftmax> softmax_loop(Element output) {
  return output == Element::kInt8 ? &normalize_rows<int8_t> : &normalize_rows<int16_t>;
}

}  // namespace
}  // namespace assay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels {

HWY_EXPORT(softmax_loop);

std::unique_ptr<Kernel> make_quantized_softmax(const QuantizedSoftmax& softmax) {
  return make_range_kernel("softmax", softmax, HWY_DYNAMIC_DISPATCH(softmax_loop)(softmax.output),
                           softmax.rows, 8 * softmax.length);
}

}  // namespace assay::kernels
#endif
