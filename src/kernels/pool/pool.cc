#include "kernels/pool/pool.h"

#include <algorithm>

#include "kernels/range_kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/pool/pool.cc"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::HWY_NAMESPACE {
namespace {

// The inputs that an output covers along one axis, without the padding.
struct Span {
  int64_t first;
  int64_t count;
};

Span span_of(const ConvAxis& axis, int64_t output) {
  const int64_t start = output * axis.stride - axis.padding;
  const int64_t first = std::max<int64_t>(start, 0);
  return {first, std::min(start + axis.kernel, axis.input) - first};
}

template <class T>
struct Window {
  const T* corner;
  int64_t rows;
  int64_t columns;
  int64_t row_stride;
  int64_t channels;

  template <class Visit>
  HWY_INLINE void for_each_pixel(const Visit& visit) const {
    for (int64_t y = 0; y < rows; ++y) {
      for (int64_t x = 0; x < columns; ++x) visit(corner + y * row_stride + x * channels);
    }
  }
};

template <class T>
HWY_INLINE void pool_maximum(const Pool& pool, Window<T> window, T* output) {
  const hn::ScalableTag<T> d;
  for_each_vector(d, window.channels, [&](int64_t c, int64_t lanes) HWY_ATTR {
    auto largest = load(d, window.corner + c, lanes);
    window.for_each_pixel([&](const T* pixel) HWY_ATTR {
      largest = maximum(largest, load(d, pixel + c, lanes), pool.ignore_nan);
    });
    store(largest, d, output + c, lanes);
  });
}

template <class T>
HWY_INLINE void pool_average(const Pool& pool, Window<T> window, T* output) {
  const WideTag<T> d;
  const int64_t count = window.rows * window.columns;
  for_each_vector(d, window.channels, [&](int64_t c, int64_t lanes) HWY_ATTR {
    auto sum = hn::Zero(d);
    window.for_each_pixel([&](const T* pixel)
                              HWY_ATTR { sum = hn::Add(sum, load_wide(pixel + c, lanes)); });
    if constexpr (hwy::IsInteger<T>()) {
      const Scale scale = reciprocal_scale(count);
      sum = hn::Sub(sum, hn::Set(d, static_cast<int32_t>(count * pool.input_zero_point)));
      sum = multiply_shift(sum, hn::Set(d, scale.multiplier), scale.shift, Rounding::kSingle);
      store_narrow(hn::Add(sum, hn::Set(d, pool.output_zero_point)), output + c, lanes);
    } else {
      store_narrow(hn::Div(sum, hn::Set(d, static_cast<float>(count))), output + c, lanes);
    }
  });
}

// An item is a row of the output.
template <class T>
void pool_rows(const Pool& pool, const Arguments& arguments, int64_t begin, int64_t end) {
  const int64_t channels = pool.channels;
  const int64_t row_stride = pool.width.input * channels;
  const T* input = static_cast<const T*>(arguments.inputs[0]);
  T* output = static_cast<T*>(arguments.outputs[0]) + begin * pool.width.output * channels;
  for (int64_t row = begin; row < end; ++row) {
    const Span rows = span_of(pool.height, row % pool.height.output);
    const T* top = input + (row / pool.height.output * pool.height.input + rows.first) * row_stride;
    for (int64_t x = 0; x < pool.width.output; ++x, output += channels) {
      const Span columns = span_of(pool.width, x);
      const Window<T> window{top + columns.first * channels, rows.count, columns.count, row_stride,
                             channels};
      if (pool.kind == Pool::Kind::kMaximum) {
        pool_maximum(pool, window, output);
      } else {
        pool_average(pool, window, output);
      }
    }
  }
}

RangeLoop<Pool> pool_loop(Element element) {
  if (element == Element::kInt8) return &pool_rows<int8_t>;
  if (element == Element::kInt16) return &pool_rows<int16_t>;
  return element == Element::kFloat32 ? &pool_rows<float> : nullptr;
}

}  // namespace
}  // namespace assay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels {

HWY_EXPORT(pool_loop);

std::unique_ptr<Kernel> make_pool(const Pool& pool) {
  const int64_t window = std::min(pool.height.kernel, pool.height.input) *
                         std::min(pool.width.kernel, pool.width.input);
  return make_range_kernel(pool.kind == Pool::Kind::kMaximum ? "max_pool" : "average_pool", pool,
                           HWY_DYNAMIC_DISPATCH(pool_loop)(pool.element),
                           pool.batch * pool.height.output,
                           pool.width.output * pool.channels * window);
}

}  // namespace assay::kernels
#endif
