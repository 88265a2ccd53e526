#include "kernels/add/residual.h"

#include <utility>

namespace assay::kernels {

Residual quantized_residual(const QuantizedAdd& add) {
  PairLoop loop = quantized_add_loop(add);
  if (!loop) return nullptr;
  return [loop = std::move(loop)](void* data, const void* other, int64_t count) {
    auto* sums = static_cast<int8_t*>(data);
    loop(sums, static_cast<const int8_t*>(other), sums, count);
  };
}

Residual float_residual(float min, float max) {
  return [min, max](void* data, const void* other, int64_t count) {
    const float low = min, high = max;  // Stores cannot change these.
    auto* sums = static_cast<float*>(data);
    for (int64_t i = 0; i < count; ++i) {
      const float sum = sums[i] + static_cast<const float*>(other)[i];
      const float raised = sum < low ? low : sum;
      sums[i] = raised > high ? high : raised;
    }
  };
}

}  // namespace assay::kernels
