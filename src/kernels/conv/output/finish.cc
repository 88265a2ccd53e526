// The vector loops of the output stage, which turn a panel's 32-bit sums into outputs. Each type of
// output has one loop for a block of pixels, and one for a lone pixel across many panels.
#include <algorithm>

#include "kernels/conv/output/output_stage.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/conv/output/finish.cc"
#include <hwy/foreach_target.h>

#include "kernels/conv/loops/words-inl.h"
#include "kernels/conv/output/bytes-inl.h"
#include "kernels/conv/output/float_scales-inl.h"
#include "kernels/requantize-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::conv::HWY_NAMESPACE {
namespace {

// Stores the kParts equal parts of `v` a pitch apart.
template <int kParts, class D>
HWY_INLINE void store_parts(D d, hn::Vec<D> v, std::byte* to, int64_t pitch) {
  if constexpr (kParts == 1) {
    store_as(v, d, to);
  } else {
    const hn::Half<D> half;
    store_parts<kParts / 2>(half, hn::LowerHalf(half, v), to, pitch);
    store_parts<kParts / 2>(half, hn::UpperHalf(half, v), to + kParts / 2 * pitch, pitch);
  }
}

// Stores what a ByteMaker has made of kPixels pixels.
template <int kPixels>
HWY_INLINE void store_pixels(SignedBytes mixed, std::byte* to, int64_t pitch) {
  if constexpr (HWY_TARGET == HWY_AVX2) {
    // The halves must be parted anyway, and interleaving them is quicker than a permutation.
    const hn::Half<IntTag> half;
    const auto low = hn::LowerHalf(half, hn::BitCast(IntTag(), mixed));
    const auto high = hn::UpperHalf(half, hn::BitCast(IntTag(), mixed));
    store_parts<kPixels / 2>(half, hn::InterleaveLower(half, low, high), to, pitch);
    store_parts<kPixels / 2>(half, hn::InterleaveUpper(half, low, high), to + kPixels / 2 * pitch,
                             pitch);
  } else {
    store_parts<kPixels>(SignedByteTag(), in_order(mixed), to, pitch);
  }
}

// Makes a vector of bytes at a time, which is kPixels pixels. `first` and `second` scale the even
// and the odd vectors of sums.
template <int kPixels, bool kIsPlainRelu, class Scales>
HWY_INLINE void requantize_pixels(const Finish& finish, const Panel& panel, const int32_t* sums,
                                  int64_t pixels, Block output, const Scales& first,
                                  const Scales& second) {
  const SignedByteTag d;
  const int64_t lanes = hn::Lanes(IntTag());
  const ByteMaker<kIsPlainRelu> to_bytes(finish);
  const auto next_bytes = [&]() HWY_ATTR {
    sums += 4 * lanes;
    return to_bytes(first(sums - 4 * lanes), second(sums - 3 * lanes), first(sums - 2 * lanes),
                    second(sums - lanes));
  };
  const int64_t count = panel.count;
  // Idle lanes may be stored too where the pixels that follow will replace them.
  const int64_t overlaid = count == panel.lanes    ? 0
                           : count == output.pitch ? (lanes - 1) / count
                                                   : pixels;
  std::byte* to = output.data;
  for (; pixels >= kPixels + overlaid; pixels -= kPixels, to += kPixels * output.pitch)
    store_pixels<kPixels>(next_bytes(), to, output.pitch);
  for (; pixels > 0; pixels -= kPixels, to += kPixels * output.pitch) {
    const hn::Half<hwy::If<kPixels == 2, SignedByteTag, hn::Half<SignedByteTag>>> part;
    HWY_ALIGN int8_t parts[hn::MaxLanes(d)];
    hn::Store(in_order(next_bytes()), d, parts);
    for (int64_t i = 0; i < HWY_MIN(kPixels, pixels); ++i) {
      store(hn::LoadU(part, parts + i * hn::Lanes(part)), part,
            reinterpret_cast<int8_t*>(to + i * output.pitch), count);
    }
  }
}

template <class Scales, bool kIsPlainRelu, class Table>
HWY_INLINE void requantize_panel(const Finish& finish, const Table& table, const Panel& panel,
                                 Block block, int64_t pixels, Block output) {
  const auto* sums = reinterpret_cast<const int32_t*>(block.data);
  const int64_t slot = finish.first_scale(panel);
  const Scales first(table, slot);
  if (panel.vectors == 1)
    return requantize_pixels<4, kIsPlainRelu>(finish, panel, sums, pixels, output, first, first);
  const Scales second(table, slot + hn::Lanes(IntTag()));
  requantize_pixels<2, kIsPlainRelu>(finish, panel, sums, pixels, output, first, second);
}

template <ScaleMode kMode, bool kIsPlainRelu>
HWY_FLATTEN void requantize_to_bytes(const Finish& finish, const Panel& panel, Block block,
                                     int64_t pixels, Block output) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  if (pixels >= kLeastPixelsForFloatScales && finish.has_float_scales(panel)) {
    const RoundingDown rounding;
    return requantize_panel<FloatVectorScales<kMode != ScaleMode::kPlain && !kIsPlainRelu>,
                            kIsPlainRelu>(finish, *finish.float_scales, panel, block, pixels,
                                          output);
  }
#endif
  requantize_panel<VectorScales<kMode>, kIsPlainRelu>(finish, *finish.scales, panel, block, pixels,
                                                      output);
}

// A lone pixel has too few sums to fill a vector of bytes, so it goes a vector of sums at a time.
template <class Scales, bool kHasOneScale, class Table>
HWY_INLINE void requantize_vectors(const Finish& finish, const Table& table,
                                   std::span<const Panel> panels, std::byte* bytes,
                                   std::byte* output) {
  const IntTag d;
  const int64_t lanes = hn::Lanes(d);
  const int64_t panel_lanes = finish.panel_lanes;
  const Ints zero_point = hn::Set(d, finish.zero_point);
  // Clamping first keeps the addition from wrapping.
  const Ints min = hn::Set(d, static_cast<int32_t>(finish.min) - finish.zero_point);
  const Ints max = hn::Set(d, static_cast<int32_t>(finish.max) - finish.zero_point);
  const Scales of_all(table, 0);
  const auto* sums = reinterpret_cast<const int32_t*>(bytes);
  for (const Panel panel : panels) {
    for (int64_t lane = 0; lane < panel.lanes; lane += lanes) {
      const Ints scaled = kHasOneScale
                              ? of_all(sums + lane)
                              : Scales(table, panel.index * panel_lanes + lane)(sums + lane);
      store_narrow(hn::Add(hn::Clamp(scaled, min, max), zero_point),
                   reinterpret_cast<int8_t*>(output) + panel.channel + lane,
                   HWY_MIN(panel.count, lanes));
    }
    sums += panel_lanes;
  }
}

template <ScaleMode kMode>
HWY_FLATTEN void requantize_pixel(const Finish& finish, std::span<const Panel> panels,
                                  std::byte* sums, std::byte* output) {
  if (finish.scales_pitch == 0)
    return requantize_vectors<VectorScales<kMode>, true>(finish, *finish.scales, panels, sums,
                                                         output);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  if (finish.float_scales && finish.float_scales->are_all_exact) {
    const RoundingDown rounding;
    return requantize_vectors<FloatVectorScales<kMode != ScaleMode::kPlain>, false>(
        finish, *finish.float_scales, panels, sums, output);
  }
#endif
  requantize_vectors<VectorScales<kMode>, false>(finish, *finish.scales, panels, sums, output);
}

// For sums that need no scaling: int32 and floats.
template <class T>
void clamp_and_store(const Finish& finish, const Panel& panel, Block sums, int64_t pixels,
                     Block output) {
  const WideTag<T> d;
  const int64_t lanes = hn::Lanes(d);
  const int64_t count = HWY_MIN(panel.count, lanes);
  const int64_t vectors = panel.vectors;
  const Floats min = hn::Set(FloatTag(), static_cast<float>(finish.min));
  const Floats max = hn::Set(FloatTag(), static_cast<float>(finish.max));
  for (int64_t pixel = 0; pixel < pixels; ++pixel) {
    for (int64_t vector = 0; vector < vectors; ++vector) {
      auto v = load_as(d, sums.data + pixel * sums.pitch + vector * lanes * kWordBytes);
      if constexpr (!hwy::IsInteger<T>()) v = clamp_numbers(v, min, max);
      store_narrow(v, reinterpret_cast<T*>(output.data + pixel * output.pitch) + vector * lanes,
                   count);
    }
  }
}

template <class T>
void requantize(const Finish& finish, const Panel& panel, Block sums, int64_t pixels,
                Block output) {
  const IntTag d;
  const int64_t lanes = hn::Lanes(d);
  const int64_t count = HWY_MIN(panel.count, lanes);
  const Ints zero_point = hn::Set(d, finish.zero_point);
  const Ints min = hn::Set(d, static_cast<int32_t>(finish.min));
  const Ints max = hn::Set(d, static_cast<int32_t>(finish.max));
  for (int64_t lane = 0; lane < panel.lanes; lane += lanes) {
    const int64_t slot = finish.first_scale(panel) + lane;
    const VectorScales<ScaleMode::kAmplifying> scale(*finish.scales, slot);
    for (int64_t pixel = 0; pixel < pixels; ++pixel) {
      const Ints v = scale(reinterpret_cast<const int32_t*>(sums.data + pixel * sums.pitch) + lane);
      store_narrow(hn::Clamp(hn::Add(v, zero_point), min, max),
                   reinterpret_cast<T*>(output.data + pixel * output.pitch) + lane, count);
    }
  }
}

void store_as_int64(const Finish& /*finish*/, const Panel& panel, Block sums, int64_t pixels,
                    Block output) {
  for (int64_t pixel = 0; pixel < pixels; ++pixel) {
    std::copy_n(reinterpret_cast<const int32_t*>(sums.data + pixel * sums.pitch), panel.count,
                reinterpret_cast<int64_t*>(output.data + pixel * output.pitch));
  }
}

template <class T, FinishLoop kLoop>
HWY_FLATTEN void panel_by_panel(const Finish& finish, std::span<const Panel> panels,
                                std::byte* sums, std::byte* output) {
  for (const Panel& panel : panels) {
    kLoop(finish, panel, {sums, 0}, 1, {output + panel.channel * sizeof(T), 0});
    sums += finish.panel_lanes * kWordBytes;
  }
}

template <class T, FinishLoop kLoop = clamp_and_store<T>>
constexpr FinishLoops kLoops = {kLoop, panel_by_panel<T, kLoop>};

template <ScaleMode kMode, bool kIsPlainRelu = false>
constexpr FinishLoops kByteLoops = {requantize_to_bytes<kMode, kIsPlainRelu>,
                                    requantize_pixel<kMode>};

FinishLoops find_finish_loops(Element output, const Finish& finish) {
  switch (output) {
    case Element::kInt8:
      if (finish.is_plain_relu()) {
        return finish.scales->mode == ScaleMode::kPlain ? kByteLoops<ScaleMode::kPlain, true>
                                                        : kByteLoops<ScaleMode::kAmplifying, true>;
      }
      if (finish.scales->mode == ScaleMode::kPlain) return kByteLoops<ScaleMode::kPlain>;
      if (finish.scales->mode == ScaleMode::kSigned) return kByteLoops<ScaleMode::kSigned>;
      return kByteLoops<ScaleMode::kAmplifying>;
    case Element::kInt16:
      return kLoops<int16_t, requantize<int16_t>>;
    case Element::kInt32:
      return finish.scales ? kLoops<int32_t, requantize<int32_t>> : kLoops<int32_t>;
    case Element::kInt64:
      return kLoops<int64_t, store_as_int64>;
    case Element::kFloat16:
      return kLoops<hwy::float16_t>;
    case Element::kBfloat16:
      return kLoops<hwy::bfloat16_t>;
    case Element::kFloat32:
      break;
  }
  return kLoops<float>;
}

}  // namespace
}  // namespace assay::kernels::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels::conv {

HWY_EXPORT(find_finish_loops);

FinishLoops finish_loops(Element output, const Finish& finish) {
  return HWY_DYNAMIC_DISPATCH(find_finish_loops)(output, finish);
}

}  // namespace assay::kernels::conv
#endif
