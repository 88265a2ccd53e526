#include "kernels/quantize/dynamic_quantize.h"

#include <cmath>

#include "base/dynamic_grid.h"
#include "kernels/range_kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/quantize/dynamic_quantize.cc"
#include <hwy/foreach_target.h>

#include "kernels/rounding-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::HWY_NAMESPACE {
namespace {

DynamicGrid grid_for(const float* x, int64_t length, bool symmetric) {
  const FloatTag d;
  Floats lowest = hn::Zero(d);
  Floats highest = hn::Zero(d);
  for_each_vector(d, length, [&](int64_t i, int64_t lanes) HWY_ATTR {
    const Floats v = load(d, x + i, lanes);
    lowest = lower(v, lowest);
    highest = higher(v, highest);
  });
  return dynamic_grid(hn::ReduceMin(d, lowest), hn::ReduceMax(d, highest), symmetric);
}

template <class T>
void quantize_rows(const DynamicQuantize& quantize, const Arguments& arguments, int64_t begin,
                   int64_t end) {
  const FloatTag d;
  const int64_t length = quantize.length;
  for (int64_t row = begin; row < end; ++row) {
    const float* x = static_cast<const float*>(arguments.inputs[0]) + row * length;
    T* y = static_cast<T*>(arguments.outputs[0]) + row * length;
    const DynamicGrid grid = grid_for(x, length, sizeof(T) == 1 && !quantize.is_affine);
    static_cast<float*>(arguments.outputs[1])[row] = grid.scale;
    const Floats zero_point = hn::Set(d, grid.zero_point);
    const auto whole_zero_point = static_cast<int32_t>(std::lround(grid.zero_point));
    if (quantize.is_affine) static_cast<int32_t*>(arguments.outputs[2])[row] = whole_zero_point;
    const Ints taken_off = hn::Set(IntTag(), quantize.is_affine ? 0 : whole_zero_point);
    for_each_vector(d, length, [&](int64_t i, int64_t lanes) HWY_ATTR {
      const Floats scaled = hn::Mul(load(d, x + i, lanes), hn::Set(d, grid.inverse_scale));
      const Floats place = higher(hn::Add(zero_point, scaled), hn::Set(d, grid.lowest));
      const Ints steps =
          hn::ConvertInRangeTo(IntTag(), nudge_away(hn::Min(place, hn::Set(d, 127.0F))));
      store_narrow(hn::Sub(steps, taken_off), y + i, lanes);
    });
  }
}

RangeLoop<DynamicQuantize> quantize_loop(Element output) {
  return output == Element::kInt8 ? &quantize_rows<int8_t> : &quantize_rows<int16_t>;
}

}  // namespace
}  // namespace assay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels {

HWY_EXPORT(quantize_loop);

std::unique_ptr<Kernel> make_dynamic_quantize(const DynamicQuantize& quantize) {
  return make_range_kernel("dynamic_quantize", quantize,
                           HWY_DYNAMIC_DISPATCH(quantize_loop)(quantize.output), quantize.rows,
                           4 * quantize.length);
}

}  // namespace assay::kernels
#endif
