#include "kernels/copy/plane.h"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/copy/plane.cc"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::HWY_NAMESPACE {
namespace {

template <class Copy>
HWY_INLINE void for_each_chunk(const Plane& plane, const std::byte* source, std::byte* target,
                               const Copy& copy) {
  for (int64_t r = 0; r < plane.rows.extent; ++r) {
    const std::byte* from = source + r * plane.rows.source_stride;
    std::byte* to = target + r * plane.rows.target_stride;
    for (int64_t c = 0; c < plane.columns.extent; ++c) {
      copy(to + c * plane.columns.target_stride, from + c * plane.columns.source_stride);
    }
  }
}

void copy_long_chunks(Plane plane, const std::byte* source, std::byte* target) {
  for_each_chunk(plane, source, target, [&](std::byte* to, const std::byte* from) {
    std::memcpy(to, from, plane.chunk_bytes);
  });
}

// A chunk of kBytes to twice that is two moves, which may overlap.
template <int kBytes>
void copy_short_chunks(Plane plane, const std::byte* source, std::byte* target) {
  const int64_t last = plane.chunk_bytes - kBytes;
  for_each_chunk(plane, source, target, [&](std::byte* to, const std::byte* from) {
    std::memcpy(to, from, kBytes);
    if constexpr (kBytes > 1) std::memcpy(to + last, from + last, kBytes);
  });
}

// Each row repeats one element.
template <class T>
void fill_rows(Plane plane, const std::byte* source, std::byte* target) {
  const hn::ScalableTag<T> d;
  for (int64_t r = 0; r < plane.rows.extent; ++r) {
    T value;
    std::memcpy(&value, source + r * plane.rows.source_stride, sizeof(T));
    T* row = reinterpret_cast<T*>(target + r * plane.rows.target_stride);
    for_each_vector(d, plane.columns.extent, [&](int64_t c, int64_t lanes) HWY_ATTR {
      store(hn::Set(d, value), d, row + c, lanes);
    });
  }
}

// Three planes become the three channels of an image.
template <class T>
void interleave_three(Plane plane, const std::byte* source, std::byte* target) {
  const hn::ScalableTag<T> d;
  if (plane.rows.extent < static_cast<int64_t>(hn::Lanes(d))) {
    return copy_short_chunks<sizeof(T)>(plane, source, target);
  }
  const T* from = reinterpret_cast<const T*>(source);
  const int64_t stride = plane.columns.source_stride / int64_t{sizeof(T)};
  for_each_vector(d, plane.rows.extent, [&](int64_t r, int64_t) HWY_ATTR {
    hn::StoreInterleaved3(hn::LoadU(d, from + r), hn::LoadU(d, from + stride + r),
                          hn::LoadU(d, from + 2 * stride + r), d,
                          reinterpret_cast<T*>(target) + 3 * r);
  });
}

template <class T>
HWY_INLINE void transpose_square(const std::byte* from, int64_t from_stride, std::byte* to,
                                 int64_t to_stride) {
  const hn::Full128<T> d;
  constexpr int kSide = 16 / sizeof(T);
  HWY_ALIGN T squares[2][kSide][kSide];
  for (int i = 0; i < kSide; ++i) std::memcpy(squares[0][i], from + i * from_stride, 16);
  int current = 0;
  // A perfect shuffle of the rows moves one bit of the row's index into the column's.
  HWY_UNROLL(4)
  for (int bit = 1; bit < kSide; bit *= 2, current ^= 1) {
    HWY_UNROLL(8)
    for (int i = 0; i < kSide / 2; ++i) {
      const auto a = hn::Load(d, squares[current][i]);
      const auto b = hn::Load(d, squares[current][i + kSide / 2]);
      hn::Store(hn::InterleaveLower(d, a, b), d, squares[current ^ 1][2 * i]);
      hn::Store(hn::InterleaveUpper(d, a, b), d, squares[current ^ 1][2 * i + 1]);
    }
  }
  for (int i = 0; i < kSide; ++i) std::memcpy(to + i * to_stride, squares[current][i], 16);
}

// The source is contiguous down the rows, and the target along them.
template <class T>
void transpose(Plane plane, const std::byte* source, std::byte* target) {
  const hn::Full128<T> d;
  if (HWY_MIN(plane.rows.extent, plane.columns.extent) < static_cast<int64_t>(hn::Lanes(d))) {
    return copy_short_chunks<sizeof(T)>(plane, source, target);
  }
  const int64_t from_stride = plane.columns.source_stride;
  const int64_t to_stride = plane.rows.target_stride;
  for_each_vector(d, plane.rows.extent, [&](int64_t r, int64_t) HWY_ATTR {
    for_each_vector(d, plane.columns.extent, [&](int64_t c, int64_t) HWY_ATTR {
      transpose_square<T>(source + c * from_stride + r * sizeof(T), from_stride,
                          target + r * to_stride + c * sizeof(T), to_stride);
    });
  });
}

// For chunks of one element, which lie side by side in the target.
template <class T>
PlaneCopy element_copy(const Plane& plane) {
  constexpr int64_t kBytes = sizeof(T);
  if (plane.columns.source_stride == 0) return &fill_rows<T>;
  if (plane.rows.source_stride != kBytes) return &copy_short_chunks<kBytes>;
  const bool three = plane.columns.extent == 3 && plane.rows.target_stride == 3 * kBytes;
  return three ? &interleave_three<T> : &transpose<T>;
}

PlaneCopy plane_copy(const Plane& plane, int64_t element_bytes) {
  const int64_t bytes = plane.chunk_bytes;
  if (bytes == element_bytes && plane.columns.target_stride == bytes) {
    if (bytes == 1) return element_copy<uint8_t>(plane);
    if (bytes == 2) return element_copy<uint16_t>(plane);
    if (bytes == 4) return element_copy<uint32_t>(plane);
  }
  if (bytes > 64) return &copy_long_chunks;
  if (bytes >= 32) return &copy_short_chunks<32>;
  if (bytes >= 16) return &copy_short_chunks<16>;
  if (bytes >= 8) return &copy_short_chunks<8>;
  if (bytes >= 4) return &copy_short_chunks<4>;
  return bytes >= 2 ? &copy_short_chunks<2> : &copy_short_chunks<1>;
}

}  // namespace
}  // namespace assay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels {

HWY_EXPORT(plane_copy);

PlaneCopy choose_plane_copy(const Plane& plane, int64_t element_bytes) {
  return HWY_DYNAMIC_DISPATCH(plane_copy)(plane, element_bytes);
}

}  // namespace assay::kernels
#endif
