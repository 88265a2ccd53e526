// TFLite's fixed-point softmax of int8 rows.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "kernels/element.h"
#include "kernels/kernel.h"

namespace assay::kernels {

struct QuantizedSoftmax {
  int64_t rows = 1;
  int64_t length = 1;  // At least 1.
  /// In Q0.31, of a logit that is so many steps below its row's maximum. None is negative, and the
  /// first is at least one half.
  std::array<int32_t, 256> exponentials{};
  /// int8 or int16, whose whole range stands for 0 to 1.
  Element output = Element::kInt8;
};

std::unique_ptr<Kernel> make_quantized_softmax(const QuantizedSoftmax& softmax, int threads);

}  // namespace assay::kernels
