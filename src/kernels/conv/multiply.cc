#include "kernels/conv/multiply.h"

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/conv/multiply.cc"
#include <hwy/foreach_target.h>

#include "kernels/conv/words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::conv::HWY_NAMESPACE {
namespace {

// The sums of a tile, row by row, are a pack of arguments: scalable vectors cannot form an array.
template <Form kForm, int kVectors, size_t... kIndex, class... Sums>
HWY_INLINE void multiply_tile(const Product& product, int64_t first, std::index_sequence<kIndex...>,
                              Sums... sums) {
  constexpr int kRows = sizeof...(kIndex) / kVectors;
  constexpr int64_t kStep = kForm == Form::kCrossedPairs ? 2 : 1;
  const SumTag<kForm> d;
  const int64_t vector_bytes = hn::Lanes(d) * kWordBytes;

  const std::byte* rows[kRows];
  for (int row = 0; row < kRows; ++row) rows[row] = product.input + product.windows[first + row];
  ((sums = load_as(d, product.initial + kIndex % kVectors * vector_bytes)), ...);
  if constexpr (kForm == Form::kCrossedPairs) {
    ((sums = hn::Sub(sums, hn::Set(d, product.cross_terms[first + kIndex / kVectors]))), ...);
  }

  const std::byte* weights = product.weights;
  for (const Segment& segment : product.segments) {
    int64_t at = segment.offset;
    const int64_t end = at + segment.words * kWordBytes;
    do {
      ((sums = accumulate<kForm, kVectors>(sums, rows[kIndex / kVectors] + at, weights,
                                           kIndex % kVectors)),
       ...);
      weights += kStep * kVectors * hn::Lanes(d) * weight_bytes_per_word(kForm);
      at += kStep * kWordBytes;
    } while (!has_word_per_lane(kForm) && at != end);
  }

  const int64_t pitch = product.sums_pitch;
  std::byte* to = product.sums + first * pitch;
  (store_as(sums, d, to + kIndex / kVectors * pitch + kIndex % kVectors * vector_bytes), ...);
}

template <Form kForm, int kVectors, size_t... kIndex>
HWY_INLINE void multiply_tile(const Product& product, int64_t first,
                              std::index_sequence<kIndex...> indices) {
  multiply_tile<kForm, kVectors>(product, first, indices,
                                 (static_cast<void>(kIndex), hn::Zero(SumTag<kForm>()))...);
}

// Covers the pixels from `first` on with tiles of kRows, and then with shorter ones.
template <Form kForm, int kVectors, int kRows>
HWY_NOINLINE void multiply_from(const Product& shared, int64_t first) {
  const Product product = shared;  // Stores through a byte pointer cannot change a copy.
  const int64_t pixels = static_cast<int64_t>(product.windows.size());
  // Two middling tiles are quicker than a full one and a sliver, which waits on its own sums.
  const auto leaves_sliver = [&](int64_t rest) { return kRows > 4 && rest > 0 && rest < 3; };
  for (; first + kRows <= pixels && !leaves_sliver(pixels - first - kRows); first += kRows) {
    multiply_tile<kForm, kVectors>(product, first, std::make_index_sequence<kRows * kVectors>());
  }
  if constexpr (kRows > 1) {
    if (first < pixels) multiply_from<kForm, kVectors, kRows - 1>(shared, first);
  }
}

template <Form kForm, int kVectors>
void multiply(const Product& product) {
  // What sixteen registers hold, beside the operands.
  constexpr int kRows = kForm == Form::kCrossedPairs ? 4 : 6;
  multiply_from<kForm, kVectors, kRows>(product, 0);
}

void find_cross_terms(const Product& product, int32_t* terms) {
  const IntTag d;
  const int64_t lanes = hn::Lanes(d);
  for (const int32_t window : product.windows) {
    Ints sum = hn::Zero(d);
    const auto add = [&](Ints words) HWY_ATTR {
      sum = add_pairs(sum, as_pairs(words), as_pairs(hn::Reverse2(d, words)));
    };
    for (const Segment& segment : product.segments) {
      const std::byte* at = product.input + window + segment.offset;
      int64_t rest = segment.words;
      for (; rest >= lanes; rest -= lanes, at += lanes * kWordBytes) add(load_as(d, at));
      if (rest > 0) add(hn::IfThenElseZero(hn::FirstN(d, rest), load_as(d, at)));
    }
    *terms++ = hn::ReduceSum(d, hn::OddEven(hn::Zero(d), sum));  // Both lanes of a pair have it.
  }
}

template <Form kForm>
Multiplier describe(double cycles) {
  return {.lanes = static_cast<int64_t>(hn::Lanes(IntTag())),
          .cycles = cycles,
          .quad_offset = hwy::IsSigned<QuadInput>() ? 0 : -128,
          .multiply = {multiply<kForm, 1>, multiply<kForm, 2>},
          .find_cross_terms = find_cross_terms};
}

// The cycles are measured on AVX2. Where dot products are native, they follow from counting
// instructions.
Multiplier describe_form(Form form) {
  switch (form) {
    case Form::kFloats:
      return describe<Form::kFloats>(0.5);
    case Form::kPairs:
      return describe<Form::kPairs>(0.64);
    case Form::kNarrowPairs:
      return describe<Form::kNarrowPairs>(0.68);
    case Form::kCrossedPairs:
      return describe<Form::kCrossedPairs>(kHasDotProducts ? 0.8 : 0.56);
    case Form::kQuads:
      return describe<Form::kQuads>(kHasDotProducts ? 0.5 : 2.5);
    case Form::kLaneFloats:
      return describe<Form::kLaneFloats>(0.6);
    case Form::kLanePairs:
      break;
  }
  return describe<Form::kLanePairs>(0.7);
}

}  // namespace
}  // namespace assay::kernels::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels::conv {

HWY_EXPORT(describe_form);

Multiplier multiplier_for(Form form) { return HWY_DYNAMIC_DISPATCH(describe_form)(form); }

}  // namespace assay::kernels::conv
#endif
