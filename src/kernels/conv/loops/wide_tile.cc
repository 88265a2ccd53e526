#include "kernels/conv/loops/wide_tile.h"

#include <memory>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/conv/loops/wide_tile.cc"
#include <hwy/foreach_target.h>

#include "kernels/conv/loops/words-inl.h"
#include "kernels/conv/output/bytes-inl.h"
#include "kernels/conv/output/float_scales-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::conv::HWY_NAMESPACE {
namespace {

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2

constexpr int kRows = kWideTilePixels;
constexpr int kVectors = 4;

using TileSums = Ints[kRows][kVectors];

HWY_INLINE void start_sums(const Product& product, const WidePanels& panels, int64_t first,
                           TileSums& sums) {
#pragma GCC unroll 4
  for (int v = 0; v < kVectors; ++v) {
    const Ints initial = load_as(IntTag(), panels.initial[v / 2] + v % 2 * vector_bytes());
#pragma GCC unroll 6
    for (int row = 0; row < kRows; ++row) sums[row][v] = initial;
  }
  if (product.excess == nullptr) return;
#pragma GCC unroll 6
  for (int row = 0; row < kRows; ++row) {
#pragma GCC unroll 4
    for (Ints& sum : sums[row]) sum -= hn::Set(IntTag(), product.excess[first + row]);
  }
}

HWY_INLINE void add_windows(const Product& product, const WidePanels& panels, int64_t first,
                            TileSums& sums) {
  const std::byte* rows[kRows];
  for (int row = 0; row < kRows; ++row) rows[row] = product.input + product.windows[first + row];
  int64_t done = 0;
  const Segment* segment = product.segments.data();
  do {
    int64_t at = segment->offset;
    const int64_t end = at + segment->words * kWordBytes;
    do {
      Ints weights[kVectors];
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v)
        weights[v] = load_as(IntTag(), panels.weights[v / 2] + done + v % 2 * vector_bytes());
#pragma GCC unroll 6
      for (int row = 0; row < kRows; ++row) {
        const auto inputs = broadcast_word(QuadTag(), rows[row] + at);
#pragma GCC unroll 4
        for (int v = 0; v < kVectors; ++v)
          sums[row][v] = opaque(add_quads(sums[row][v], inputs, weights[v]));
      }
      done += 2 * vector_bytes();
    } while ((at += kWordBytes) != end);
  } while (++segment != std::to_address(product.segments.end()));
}

template <bool kIsPlainRelu>
HWY_FLATTEN void multiply_and_finish(const Product& shared_product, const WidePanels& shared_panels,
                                     const Finish& finish) {
  // Stores through a byte pointer cannot change copies.
  const Product product = shared_product;
  const WidePanels panels = shared_panels;
  const FloatScales& table = *finish.float_scales;
  const ByteMaker<kIsPlainRelu> to_bytes(finish);
  const RoundingDown rounding;
  const int64_t pixels = std::ssize(product.windows);
  for (int64_t done = 0; done < pixels; done += kRows) {
    const int64_t first = HWY_MIN(done, pixels - kRows);  // The last tile overlaps.
    TileSums sums;
    start_sums(product, panels, first, sums);
    add_windows(product, panels, first, sums);
    // A vector's scales take the registers that the weights had.
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) {
      const FloatVectorScales<!kIsPlainRelu> scale(
          table, panels.first_scale[v / 2] + v % 2 * hn::Lanes(IntTag()));
#pragma GCC unroll 6
      for (auto& row : sums) row[v] = opaque(scale(row[v]));
    }
    std::byte* to = panels.output.data + first * panels.output.pitch;
#pragma GCC unroll 6
    for (const auto& row : sums) {
      store_as(in_order(to_bytes(row[0], row[1], row[2], row[3])), SignedByteTag(), to);
      to += panels.output.pitch;
    }
  }
}

WideLoop find_wide_loop(bool is_plain_relu) {
  return is_plain_relu ? multiply_and_finish<true> : multiply_and_finish<false>;
}

#else

WideLoop find_wide_loop(bool /*is_plain_relu*/) { return nullptr; }

#endif

bool has_wide_dot_products() { return kIsAvx512 && kHasDotProducts; }

}  // namespace
}  // namespace assay::kernels::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels::conv {

HWY_EXPORT(find_wide_loop);
HWY_EXPORT(has_wide_dot_products);

WideLoop wide_loop(const Finish& finish) {
  return HWY_DYNAMIC_DISPATCH(find_wide_loop)(finish.is_plain_relu());
}

bool suits_wide_tiles() { return HWY_DYNAMIC_DISPATCH(has_wide_dot_products)(); }

}  // namespace assay::kernels::conv
#endif
