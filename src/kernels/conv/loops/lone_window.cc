#include "kernels/conv/loops/lone_window.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/conv/loops/lone_window.cc"
#include <hwy/foreach_target.h>

#include "kernels/conv/loops/words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::conv::HWY_NAMESPACE {
namespace {

template <int kVectors>
HWY_INLINE void sum_panel(const std::byte* image, std::span<const int32_t> taps,
                          const std::byte* weights, std::byte* sums) {
  const IntTag d;
  Ints first = load_as(d, weights);
  Ints second = load_as(d, weights + (kVectors - 1) * vector_bytes());
  for (size_t tap = 0; tap < taps.size(); tap += 2) {
    weights += kVectors * vector_bytes();
    const auto add = [&](Ints sum, int64_t vector) HWY_ATTR {
      const std::byte* channels = image + vector * hn::Lanes(d);
      return opaque(add_pairs(sum,
                              interleave<int8_t>(channels + taps[tap], channels + taps[tap + 1]),
                              load_as(PairTag(), weights + vector * vector_bytes())));
    };
    first = add(first, 0);
    if constexpr (kVectors == 2) second = add(second, 1);
  }
  store_as(first, d, sums);
  if constexpr (kVectors == 2) store_as(second, d, sums + vector_bytes());
}

HWY_FLATTEN void sum_window(const LoneWindow& shared) {
  LoneWindow window = shared;
  for (const Panel& panel : window.panels) {
    if (panel.vectors == 2) {
      sum_panel<2>(window.image + panel.channel, window.taps, window.weights, window.sums);
    } else {
      sum_panel<1>(window.image + panel.channel, window.taps, window.weights, window.sums);
    }
    window.weights += window.weights_pitch;
    window.sums += panel.vectors * vector_bytes();
  }
}

LoneWindowLoop find_lone_window_loop() { return sum_window; }

}  // namespace
}  // namespace assay::kernels::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels::conv {

HWY_EXPORT(find_lone_window_loop);

LoneWindowLoop lone_window_loop() { return HWY_DYNAMIC_DISPATCH(find_lone_window_loop)(); }

}  // namespace assay::kernels::conv
#endif
