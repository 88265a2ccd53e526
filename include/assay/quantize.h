// Real numbers to a model's integers, and back. The arrays may have more leading axes than the
// model's tensor, or lack its batch axis.
#pragma once

#include "assay/tensor.h"

#pragma GCC visibility push(default)
namespace assay {

/// round(real / scale) + zero_point, as TFLite's QUANTIZE computes it: in float32, with ties away
/// from zero, and saturated. For a float tensor it only converts. Throws InputError on a NaN, or if
/// `tensor` holds integers and states no scale.
Tensor quantize(const TensorView& reals, const TensorInfo& tensor);

/// scale * (integer - zero_point), as float32. For a float tensor it only converts.
Tensor dequantize(const TensorView& integers, const TensorInfo& tensor);

}  // namespace assay
#pragma GCC visibility pop
