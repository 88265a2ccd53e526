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

HWY_NOINLINE void add_by_definition(const QuantizedAdd& add, const int8_t* a, const int8_t* b,
                                    int8_t* y, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    const int32_t sum = add.terms[0][a[i] + 128] + add.terms[1][b[i] + 128];
    const int64_t result = apply_scale(sum, add.scale, add.rounding) + add.zero_point;
    y[i] = static_cast<int8_t>(std::clamp<int64_t>(result, add.min, add.max));
  }
}

void add_by_estimate(const QuantizedAdd& add, LinearEstimate line, const int8_t* a, const int8_t* b,
                     int8_t* y, int64_t count) {
  const IntTag d;
  const hn::Repartition<int16_t, IntTag> d16;
  const hn::Repartition<int8_t, IntTag> d8;
  const int64_t lanes = hn::Lanes(d);
  const int64_t block = hn::Lanes(d8);
  const int64_t whole = count - count % block;

  const Ints fraction_bits = hn::Set(d, (1 << line.shift) - 1);
  const Ints shift = hn::Set(d, line.shift);
  const auto min = hn::Set(d8, add.min);
  const auto max = hn::Set(d8, add.max);
  for (int64_t start = 0; start < whole; start += block) {
    Ints least_fraction = fraction_bits;
    const auto quarter = [&](int index) HWY_ATTR {
      const int64_t i = start + index * lanes;
      Ints t = hn::MulAdd(load_wide(a + i), hn::Set(d, line.slopes[0]), hn::Set(d, line.offset));
      t = hn::MulAdd(load_wide(b + i), hn::Set(d, line.slopes[1]), t);
      least_fraction = hn::Min(least_fraction, hn::And(t, fraction_bits));
      return hn::Shr(t, shift);
    };
    const auto low = hn::OrderedDemote2To(d16, quarter(0), quarter(1));
    const auto high = hn::OrderedDemote2To(d16, quarter(2), quarter(3));
    if (HWY_LIKELY(hn::AllFalse(d, hn::Lt(least_fraction, hn::Set(d, line.doubt))))) {
      hn::StoreU(hn::Clamp(hn::OrderedDemote2To(d8, low, high), min, max), d8, y + start);
    } else {
      add_by_definition(add, a + start, b + start, y + start, block);
    }
  }
  add_by_definition(add, a + whole, b + whole, y + whole, count - whole);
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
