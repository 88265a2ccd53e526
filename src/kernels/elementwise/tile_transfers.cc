#include "kernels/elementwise/tile_loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/elementwise/tile_transfers.cc"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::HWY_NAMESPACE {
namespace {

template <class T>
HWY_INLINE void load_as(const void* from, int32_t* tile, int64_t count) {
  const IntTag d;
  for_each_vector(d, count, [&](int64_t i, int64_t lanes) HWY_ATTR {
    hn::StoreU(hn::BitCast(d, load_wide(static_cast<const T*>(from) + i, lanes)), d, tile + i);
  });
}

void load_tile(Element element, const void* from, int32_t* tile, int64_t count) {
  if (element == Element::kInt8) return load_as<int8_t>(from, tile, count);
  if (element == Element::kInt16) return load_as<int16_t>(from, tile, count);
  if (element == Element::kFloat16) return load_as<hwy::float16_t>(from, tile, count);
  if (element == Element::kBfloat16) return load_as<hwy::bfloat16_t>(from, tile, count);
  load_as<int32_t>(from, tile, count);
}

template <class T>
HWY_INLINE void store_as(const int32_t* tile, void* to, int64_t count) {
  const IntTag d;
  for_each_vector(d, count, [&](int64_t i, int64_t lanes) HWY_ATTR {
    store_narrow(hn::BitCast(WideTag<T>(), hn::LoadU(d, tile + i)), static_cast<T*>(to) + i, lanes);
  });
}

// Narrowing four vectors at once takes fewer shuffles.
void store_bytes(const int32_t* tile, int8_t* to, int64_t count) {
  const IntTag d;
  const hn::Repartition<int16_t, IntTag> d16;
  const hn::Repartition<int8_t, IntTag> d8;
  if (count < static_cast<int64_t>(hn::Lanes(d8))) return store_as<int8_t>(tile, to, count);
  const auto half = [&](const int32_t* from) HWY_ATTR {
    return hn::OrderedDemote2To(d16, hn::LoadU(d, from), hn::LoadU(d, from + hn::Lanes(d)));
  };
  for_each_vector(d8, count, [&](int64_t i, int64_t) HWY_ATTR {
    const auto bytes = hn::OrderedDemote2To(d8, half(tile + i), half(tile + i + hn::Lanes(d16)));
    hn::StoreU(bytes, d8, to + i);
  });
}

void store_tile(Element element, const int32_t* tile, void* to, int64_t count) {
  if (element == Element::kInt8) return store_bytes(tile, static_cast<int8_t*>(to), count);
  if (element == Element::kInt16) return store_as<int16_t>(tile, to, count);
  if (element == Element::kFloat16) return store_as<hwy::float16_t>(tile, to, count);
  if (element == Element::kBfloat16) return store_as<hwy::bfloat16_t>(tile, to, count);
  if (element != Element::kInt64) return store_as<int32_t>(tile, to, count);
  for (int64_t i = 0; i < count; ++i) static_cast<int64_t*>(to)[i] = tile[i];
}

void repeat_element(Element element, const void* from, int32_t* to) {
  const IntTag d;
  int32_t word = 0;
  if (bytes_of(element) == 4) {
    hwy::CopyBytes<4>(from, &word);
  } else {
    load_tile(element, from, to, 1);
    word = *to;
  }
  for (int64_t i = 0; i < Program::kMaxLanes; i += hn::Lanes(d))
    hn::StoreU(hn::Set(d, word), d, to + i);
}

// Each run along the innermost axis is written in whole vectors; the next overwrites the excess.
void broadcast_tile(std::span<const BroadcastAxis> axes, const int32_t* from, int64_t start,
                    int32_t* tile, int64_t count) {
  const IntTag d;
  const int64_t lanes = hn::Lanes(d);
  const BroadcastAxis columns = axes[0];
  const BroadcastAxis rows = axes[1];
  int64_t row = start / columns.extent;
  int64_t column = start % columns.extent;
  while (count > 0) {
    const int32_t* source = from;
    int64_t rest = row;
    for (const BroadcastAxis& axis : axes.subspan(1)) {
      source += rest % axis.extent * axis.stride;
      rest /= axis.extent;
    }
    const int64_t last_row = row - row % rows.extent + rows.extent;
    for (; row < last_row && count > 0; ++row, source += rows.stride, column = 0) {
      const int64_t run = HWY_MIN(columns.extent - column, count);
      if (columns.stride == 0) {
        const Ints v = hn::Set(d, *source);
        HWY_UNROLL(4)
        for (int64_t i = 0; i < run; i += lanes) hn::StoreU(v, d, tile + i);
      } else {
        HWY_UNROLL(4)
        for (int64_t i = 0; i < run; i += lanes)
          hn::StoreU(hn::LoadU(d, source + column + i), d, tile + i);
      }
      tile += run;
      count -= run;
    }
  }
}

TileTransfers tile_transfers() {
  return {&load_tile, &store_tile, &repeat_element, &broadcast_tile};
}

}  // namespace
}  // namespace assay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels {

HWY_EXPORT(tile_transfers);

TileTransfers choose_tile_transfers() { return HWY_DYNAMIC_DISPATCH(tile_transfers)(); }

}  // namespace assay::kernels
#endif
