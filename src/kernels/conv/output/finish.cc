// The vector loops of the output stage, which turn a panel's 32-bit sums into outputs. Each type of
// output has one loop for a block of pixels, and one for a lone pixel across many panels.
#include <algorithm>

#include "kernels/conv/output/output_stage.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/conv/output/finish.cc"
#include <hwy/foreach_target.h>

#include "kernels/conv/loops/words-inl.h"
#include "kernels/conv/output/float_scales-inl.h"
#include "kernels/requantize-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::conv::HWY_NAMESPACE {
namespace {

using ByteTag = hn::ScalableTag<int8_t>;
using Bytes = hn::Vec<ByteTag>;

// Four vectors plus `zero_point`, saturated to bytes.
HWY_INLINE Bytes to_bytes(Ints a, Ints b, Ints c, Ints d, Pairs zero_point) {
  const PairTag pairs;
#if HWY_ARCH_X86 && HWY_MAX_BYTES > 16
  // x86 narrows within blocks of 128 bits. One permutation at the end is cheaper than three.
  const IntTag words;
  constexpr int kBlocks = hn::MaxLanes(words) / 4;
  const Ints lane = hn::Iota(words, 0);
  const Ints source = hn::Add(hn::ShiftLeft<2>(hn::And(lane, hn::Set(words, kBlocks - 1))),
                              hn::ShiftRight<kBlocks / 2>(lane));
  const Bytes mixed = hn::ReorderDemote2To(
      ByteTag(), hn::SaturatedAdd(hn::ReorderDemote2To(pairs, a, b), zero_point),
      hn::SaturatedAdd(hn::ReorderDemote2To(pairs, c, d), zero_point));
  return hn::BitCast(ByteTag(), hn::TableLookupLanes(hn::BitCast(words, mixed),
                                                     hn::IndicesFromVec(words, source)));
#else
  return hn::OrderedDemote2To(ByteTag(),
                              hn::SaturatedAdd(hn::OrderedDemote2To(pairs, a, b), zero_point),
                              hn::SaturatedAdd(hn::OrderedDemote2To(pairs, c, d), zero_point));
#endif
}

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

// Makes a vector of bytes at a time, which is kPixels pixels. `first` and `second` scale the even
// and the odd vectors of sums.
template <int kPixels, class Scales>
HWY_INLINE void requantize_pixels(const Finish& finish, const Panel& panel, const int32_t* sums,
                                  int64_t pixels, Block output, const Scales& first,
                                  const Scales& second) {
  const ByteTag d;
  const int64_t lanes = hn::Lanes(IntTag());
  const Pairs zero_point = hn::Set(PairTag(), static_cast<int16_t>(finish.zero_point));
  const Bytes min = hn::Set(d, static_cast<int8_t>(finish.min));
  const Bytes max = hn::Set(d, static_cast<int8_t>(finish.max));
  const int64_t count = panel.count;
  // Idle lanes may be stored too where the pixels that follow will replace them.
  const int64_t overlaid = count == panel.lanes    ? 0
                           : count == output.pitch ? (lanes - 1) / count
                                                   : pixels;
  const int64_t whole = pixels - kPixels - overlaid;
  for (int64_t pixel = 0; pixel < pixels; pixel += kPixels, sums += 4 * lanes) {
    const Bytes bytes =
        hn::Clamp(to_bytes(first(sums), second(sums + lanes), first(sums + 2 * lanes),
                           second(sums + 3 * lanes), zero_point),
                  min, max);
    std::byte* to = output.data + pixel * output.pitch;
    if (HWY_LIKELY(pixel <= whole)) {
      store_parts<kPixels>(d, bytes, to, output.pitch);
      continue;
    }
    const hn::Half<hwy::If<kPixels == 2, ByteTag, hn::Half<ByteTag>>> part;
    HWY_ALIGN int8_t parts[hn::MaxLanes(d)];
    hn::Store(bytes, d, parts);
    for (int64_t i = 0; i < HWY_MIN(kPixels, pixels - pixel); ++i) {
      store(hn::LoadU(part, parts + i * hn::Lanes(part)), part,
            reinterpret_cast<int8_t*>(to + i * output.pitch), count);
    }
  }
}

template <class Scales, class Table>
HWY_INLINE void requantize_panel(const Finish& finish, const Table& table, const Panel& panel,
                                 Block block, int64_t pixels, Block output) {
  const auto* sums = reinterpret_cast<const int32_t*>(block.data);
  const int64_t slot = panel.index * finish.scales_pitch;
  const Scales first(table, slot);
  if (panel.vectors == 1)
    return requantize_pixels<4>(finish, panel, sums, pixels, output, first, first);
  const Scales second(table, slot + hn::Lanes(IntTag()));
  requantize_pixels<2>(finish, panel, sums, pixels, output, first, second);
}

template <ScaleMode kMode>
void requantize_to_bytes(const Finish& finish, const Panel& panel, Block block, int64_t pixels,
                         Block output) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  if (finish.float_scales && pixels >= kLeastPixelsForFloatScales &&
      finish.float_scales->is_exact[finish.scales_pitch == 0 ? 0 : panel.index]) {
    const RoundingDown rounding;
    return requantize_panel<FloatVectorScales<kMode != ScaleMode::kPlain>>(
        finish, *finish.float_scales, panel, block, pixels, output);
  }
#endif
  requantize_panel<VectorScales<kMode>>(finish, *finish.scales, panel, block, pixels, output);
}

// A lone pixel has too few sums to fill a vector of bytes, so it goes a vector of sums at a time.
template <ScaleMode kMode, bool kHasOneScale>
HWY_INLINE void requantize_vectors(const Finish& finish, std::span<const Panel> panels,
                                   std::byte* bytes, std::byte* output) {
  const IntTag d;
  const int64_t lanes = hn::Lanes(d);
  const int64_t panel_lanes = finish.panel_lanes;
  const Ints zero_point = hn::Set(d, finish.zero_point);
  // Clamping first keeps the addition from wrapping.
  const Ints min = hn::Set(d, static_cast<int32_t>(finish.min) - finish.zero_point);
  const Ints max = hn::Set(d, static_cast<int32_t>(finish.max) - finish.zero_point);
  const ScaleTable& table = *finish.scales;
  const VectorScales<kMode> of_all(table, 0);
  const auto* sums = reinterpret_cast<const int32_t*>(bytes);
  for (const Panel panel : panels) {
    for (int64_t lane = 0; lane < panel.lanes; lane += lanes) {
      const Ints scaled =
          kHasOneScale ? of_all(sums + lane)
                       : VectorScales<kMode>(table, panel.index * panel_lanes + lane)(sums + lane);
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
    return requantize_vectors<kMode, true>(finish, panels, sums, output);
  requantize_vectors<kMode, false>(finish, panels, sums, output);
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
    const int64_t slot = panel.index * finish.scales_pitch + lane;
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

template <ScaleMode kMode>
constexpr FinishLoops kByteLoops = {requantize_to_bytes<kMode>, requantize_pixel<kMode>};

FinishLoops find_finish_loops(Element output, const Finish& finish) {
  switch (output) {
    case Element::kInt8:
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
