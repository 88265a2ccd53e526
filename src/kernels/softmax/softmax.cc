#include "kernels/softmax/softmax.h"

#include <algorithm>
#include <bit>

#include "base/fixed_math.h"
#include "base/sizes.h"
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

// Short rows are taken in groups of about so many elements, which fill whole vectors.
constexpr int64_t kGroupLength = 512;

int64_t group_rows(int64_t length) { return divide_up(kGroupLength, length); }

// For a group, and the vector after it.
int64_t words_for(int64_t length) {
  return group_rows(length) * length + static_cast<int64_t>(hn::Lanes(IntTag()));
}

HWY_INLINE int8_t largest_of(const int8_t* x, int64_t length) {
  const hn::CappedTag<int8_t, 16> d;
  if (length < static_cast<int64_t>(hn::Lanes(d))) return *std::max_element(x, x + length);
  auto largest = hn::LoadU(d, x);
  for_each_vector(d, length, [&](int64_t i, int64_t) HWY_ATTR {
    largest = hn::Max(largest, hn::LoadU(d, x + i));
  });
  return hn::ReduceMax(d, largest);
}

// What each element of a group needs, side by side.
struct Group {
  int32_t* exponentials;
  int32_t* fractions;
  int32_t* shifts;
};

// Returns their sum.
HWY_INLINE int64_t exponentiate(const int32_t* table, const int8_t* x, int64_t length,
                                int32_t* exponentials) {
  const int32_t* of_zero = table + largest_of(x, length);
  int64_t sum = 0;
  for (int64_t i = 0; i < length; ++i) {
    exponentials[i] = of_zero[-x[i]];
    sum += apply_scale(exponentials[i], {1, 31 - kSumFractionBits});
  }
  return sum;
}

// fixed_reciprocal's fraction, for the leading 31 bits of a number.
HWY_INLINE Ints reciprocal_fraction(Ints divisor) {
  const IntTag d;
  const auto multiply = [](Ints a, Ints b)
                            HWY_ATTR { return multiply_shift(a, b, 31, Rounding::kSingle); };
  Ints guess = hn::Add(multiply(divisor, hn::Set(d, FixedMath::kGuessSlope)),
                       hn::Set(d, FixedMath::kFirstGuess));
  for (int step = 0; step < FixedMath::kNewtonSteps; ++step) {
    const Ints error = hn::Sub(hn::Set(d, 1 << 29), multiply(divisor, guess));
    guess = hn::Add(guess, hn::ShiftLeft<2>(multiply(guess, error)));
  }
  return hn::SaturatedAdd(guess, guess);
}

void prepare_group(const QuantizedSoftmax& softmax, const int8_t* x, int64_t rows, Group group) {
  const IntTag d;
  const int64_t lanes = hn::Lanes(d);
  const int64_t length = softmax.length;
  const auto output_bits = static_cast<int>(8 * bytes_of(softmax.output));
  int32_t fractions[kGroupLength];
  int32_t shifts[kGroupLength];
  for (int64_t row = 0; row < rows; ++row) {
    const uint64_t sum = exponentiate(softmax.exponentials.data(), x + row * length, length,
                                      group.exponentials + row * length);
    const int zeros = std::countl_zero(sum);
    fractions[row] = static_cast<int32_t>(sum << zeros >> 33);
    shifts[row] = 63 - zeros - kSumFractionBits + 31 - output_bits;
  }
  for (int64_t row = 0; row < rows; row += lanes) {
    const Ints divisors = load(d, fractions + row, HWY_MIN(lanes, rows - row));
    hn::StoreU(reciprocal_fraction(divisors), d, fractions + row);
  }
  for (int64_t row = 0; row < rows; ++row) {
    // Shifted by more than 31 bits, every share rounds to 0.
    const Ints fraction = hn::Set(d, shifts[row] > 31 ? 0 : fractions[row]);
    const Ints shift = hn::Set(d, std::min(shifts[row], 31));
    // The next row overwrites the excess.
    for (int64_t i = row * length; i < (row + 1) * length; i += lanes) {
      hn::StoreU(fraction, d, group.fractions + i);
      hn::StoreU(shift, d, group.shifts + i);
    }
  }
}

template <class T>
void normalize_rows(const QuantizedSoftmax& softmax, const Arguments& arguments, int64_t begin,
                    int64_t end) {
  const IntTag d;
  const int64_t length = softmax.length;
  auto* scratch = reinterpret_cast<int32_t*>(arguments.scratch);
  const Group group{scratch, scratch + words_for(length), scratch + 2 * words_for(length)};
  for (int64_t row = begin; row < end; row += group_rows(length)) {
    const int64_t rows = std::min(group_rows(length), end - row);
    prepare_group(softmax, static_cast<const int8_t*>(arguments.inputs[0]) + row * length, rows,
                  group);
    T* y = static_cast<T*>(arguments.outputs[0]) + row * length;
    for_each_vector(d, rows * length, [&](int64_t i, int64_t lanes) HWY_ATTR {
      const Ints share = multiply_shift(hn::LoadU(d, group.exponentials + i),
                                        hn::LoadU(d, group.fractions + i), 31, Rounding::kSingle);
      const Ints result = hn::RoundingShr(share, hn::LoadU(d, group.shifts + i));
      store_narrow(hn::Add(result, hn::Set(d, hwy::LowestValue<T>())), y + i, lanes);
    });
  }
}

int64_t scratch_bytes(int64_t length) { return 3 * words_for(length) * sizeof(int32_t); }

RangeLoop<QuantizedSoftmax> softmax_loop(Element output) {
  return output == Element::kInt8 ? &normalize_rows<int8_t> : &normalize_rows<int16_t>;
}

}  // namespace
}  // namespace assay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels {

HWY_EXPORT(softmax_loop);
HWY_EXPORT(scratch_bytes);

std::unique_ptr<Kernel> make_quantized_softmax(const QuantizedSoftmax& softmax, int threads) {
  return make_range_kernel("softmax", softmax, HWY_DYNAMIC_DISPATCH(softmax_loop)(softmax.output),
                           softmax.rows, 8 * softmax.length,
                           {HWY_DYNAMIC_DISPATCH(scratch_bytes)(softmax.length), threads});
}

}  // namespace assay::kernels
#endif
