#include "kernels/add/quantized_add.h"

#include <algorithm>
#include <functional>

#include "kernels/add/linear_estimate.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/add/quantized_add.cc"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::HWY_NAMESPACE {
namespace {

using ByteTag = hn::ScalableTag<int8_t>;

constexpr int64_t kShortestPadded = 8;  // Fewer elements are quicker one by one.

HWY_NOINLINE void add_by_definition(const QuantizedAdd& add, const int8_t* a, const int8_t* b,
                                    int8_t* y, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    const int32_t sum = add.terms[0][a[i] + 128] + add.terms[1][b[i] + 128];
    const int64_t result = apply_scale(sum, add.scale, add.rounding) + add.zero_point;
    y[i] = static_cast<int8_t>(std::clamp<int64_t>(result, add.min, add.max));
  }
}

// One vector of bytes. Returns false, and stores nothing, if the estimate leaves a doubt.
HWY_INLINE bool add_block(const LinearEstimate& line, int8_t min, int8_t max, const int8_t* a,
                          const int8_t* b, int8_t* y) {
  const IntTag d;
  const hn::Repartition<int16_t, IntTag> d16;
  const ByteTag d8;
  const Ints fraction_bits = hn::Set(d, (1 << line.shift) - 1);
  Ints least_fraction = fraction_bits;
  const auto quarter = [&](int index) HWY_ATTR {
    const int64_t i = index * hn::Lanes(d);
    Ints t = hn::MulAdd(load_wide(a + i), hn::Set(d, line.slopes[0]), hn::Set(d, line.offset));
    t = hn::MulAdd(load_wide(b + i), hn::Set(d, line.slopes[1]), t);
    least_fraction = hn::Min(least_fraction, hn::And(t, fraction_bits));
    return hn::Shr(t, hn::Set(d, line.shift));
  };
  const auto low = hn::OrderedDemote2To(d16, quarter(0), quarter(1));
  const auto high = hn::OrderedDemote2To(d16, quarter(2), quarter(3));
  if (HWY_UNLIKELY(!hn::AllFalse(d, hn::Lt(least_fraction, hn::Set(d, line.doubt))))) return false;
  hn::StoreU(hn::Clamp(hn::OrderedDemote2To(d8, low, high), hn::Set(d8, min), hn::Set(d8, max)), d8,
             y);
  return true;
}

void add_by_estimate(const QuantizedAdd& add, LinearEstimate line, const int8_t* a, const int8_t* b,
                     int8_t* y, int64_t count) {
  const ByteTag d;
  const int64_t block = hn::Lanes(d);
  const int8_t min = add.min, max = add.max;
  for (; count >= block; count -= block, a += block, b += block, y += block) {
    if (!add_block(line, min, max, a, b, y)) add_by_definition(add, a, b, y, block);
  }
  if (count >= kShortestPadded) {
    HWY_ALIGN int8_t padded[2][hn::MaxLanes(d)];
    hn::Store(hn::LoadN(d, a, count), d, padded[0]);
    hn::Store(hn::LoadN(d, b, count), d, padded[1]);
    if (add_block(line, min, max, padded[0], padded[1], padded[0])) {
      return hn::StoreN(hn::Load(d, padded[0]), d, y, count);
    }
  }
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  // GCC 12 forgets this before a last call, and the caller's next SSE instruction would stall.
  _mm256_zeroupper();
#endif
  add_by_definition(add, a, b, y, count);
}

auto add_loop() { return &add_by_estimate; }

}  // namespace
}  // namespace assay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels {

HWY_EXPORT(add_loop);

PairLoop quantized_add_loop(const QuantizedAdd& add) {
  const std::optional<LinearEstimate> line = estimate_linearly(add);
  if (!line) return nullptr;
  return std::bind_front(HWY_DYNAMIC_DISPATCH(add_loop)(), add, *line);
}

std::unique_ptr<Kernel> make_quantized_add(const QuantizedAdd& add) {
  return make_pairwise("quantized_add", add, quantized_add_loop(add));
}

}  // namespace assay::kernels
#endif
