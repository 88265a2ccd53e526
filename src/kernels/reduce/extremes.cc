#include "kernels/reduce/extremes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/reduce/extremes.cc"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::HWY_NAMESPACE {
namespace {

// Of the bits that `mask` leaves. Lanes past the end repeat the first element.
template <class T>
Extremes scan_as(const void* data, int64_t count, int64_t mask) {
  const hn::ScalableTag<T> d;
  const auto* values = static_cast<const T*>(data);
  const int64_t lanes = hn::Lanes(d);
  const auto kept = hn::Set(d, static_cast<T>(mask));
  const auto last =
      hn::LoadNOr(hn::Set(d, values[0]), d, values + count - count % lanes, count % lanes);
  auto lowest = hn::And(last, kept), highest = lowest;
  for (int64_t i = 0; i + lanes <= count; i += lanes) {
    const auto v = hn::And(hn::LoadU(d, values + i), kept);
    lowest = hn::Min(lowest, v);
    highest = hn::Max(highest, v);
  }
  return {hn::ReduceMin(d, lowest), hn::ReduceMax(d, highest)};
}

Extremes scan(int64_t bytes, const void* data, int64_t count, int64_t mask) {
  if (bytes == 1) return scan_as<int8_t>(data, count, mask);
  if (bytes == 2) return scan_as<int16_t>(data, count, mask);
  return bytes == 4 ? scan_as<int32_t>(data, count, mask) : scan_as<int64_t>(data, count, mask);
}

}  // namespace
}  // namespace assay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels {

HWY_EXPORT(scan);

Extremes find_extremes(Element element, const void* data, int64_t count) {
  return HWY_DYNAMIC_DISPATCH(scan)(bytes_of(element), data, count, -1);
}

// Without its sign, the bits of a NaN are a larger integer than those of infinity.
bool has_nan(Element element, const void* data, int64_t count) {
  const bool is_wide = element == Element::kFloat32;
  const int64_t infinity = is_wide ? 0x7F800000 : element == Element::kFloat16 ? 0x7C00 : 0x7F80;
  return HWY_DYNAMIC_DISPATCH(scan)(bytes_of(element), data, count, is_wide ? INT32_MAX : INT16_MAX)
             .highest > infinity;
}

}  // namespace assay::kernels
#endif
