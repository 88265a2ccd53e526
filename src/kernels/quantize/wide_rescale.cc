#include "kernels/quantize/wide_rescale.h"

#include <algorithm>
#include <limits>

#include "kernels/range_kernel.h"

namespace assay::kernels {
namespace {

// Few instruction sets multiply 64-bit lanes faster than scalars.
template <class T>
void rescale_rows(const WideRescale& rescale, const Arguments& arguments, int64_t begin,
                  int64_t end) {
  const int64_t channels = std::ssize(rescale.scales);
  const int64_t* x = static_cast<const int64_t*>(arguments.inputs[0]) + begin * channels;
  T* y = static_cast<T*>(arguments.outputs[0]) + begin * channels;
  for (int64_t row = begin; row < end; ++row) {
    for (const Scale scale : rescale.scales) {
      const int64_t result = wrap(apply_scale(wrap(*x++, 48), scale) + rescale.zero_point, 32);
      *y++ = static_cast<T>(std::clamp<int64_t>(result, std::numeric_limits<T>::min(),
                                                std::numeric_limits<T>::max()));
    }
  }
}

}  // namespace

std::unique_ptr<Kernel> make_wide_rescale(const WideRescale& rescale) {
  const RangeLoop<WideRescale> loop = rescale.output == Element::kInt8    ? &rescale_rows<int8_t>
                                      : rescale.output == Element::kInt16 ? &rescale_rows<int16_t>
                                                                          : &rescale_rows<int32_t>;
  return make_range_kernel("wide_rescale", rescale, loop, rescale.rows,
                           8 * std::ssize(rescale.scales));
}

}  // namespace assay::kernels
