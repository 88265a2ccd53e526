#include "kernels/range_kernel.h"
#include "kernels/resize/resize.h"

namespace assay::kernels {
namespace {

// Few instruction sets multiply 64-bit lanes faster than scalars.
template <class Result>
void resize_rows(const IntegerResize& resize, const Arguments& arguments, int64_t begin,
                 int64_t end) {
  const int64_t channels = resize.channels;
  const ResizeScaling scaling = resize.scaling.value_or(ResizeScaling{});
  Result* output = static_cast<Result*>(arguments.outputs[0]) + begin * resize.row_length();
  for (int64_t row = begin; row < end; ++row) {
    const LinearTap<int32_t> y = resize.row_tap(row);
    const auto input_row = [&](int64_t index) {
      return static_cast<const int16_t*>(arguments.inputs[0]) +
             (resize.first_row(row) + index) * resize.input_width * channels;
    };
    const int16_t *top = input_row(y.first), *bottom = input_row(y.second);
    for (const LinearTap<int32_t> x : resize.columns) {
      const auto across = [&](const int16_t* from) -> int64_t {
        return from[x.first * channels] * x.first_weight +
               from[x.second * channels] * x.second_weight;
      };
      for (int64_t c = 0; c < channels; ++c) {
        int64_t sum = across(top + c) * y.first_weight + across(bottom + c) * y.second_weight;
        if constexpr (sizeof(Result) == 2) {
          sum = apply_scale(sum - (scaling.ties_away && sum < 0 ? 1 : 0), scaling.scale);
        }
        *output++ = static_cast<Result>(sum);
      }
    }
  }
}

}  // namespace

std::unique_ptr<Kernel> make_wide_bilinear_resize(const IntegerResize& resize) {
  return make_range_kernel("resize_bilinear", resize,
                           resize.scaling ? &resize_rows<int16_t> : &resize_rows<int64_t>,
                           resize.output_rows(), 8 * resize.row_length());
}

}  // namespace assay::kernels
