// Brings a user's array to the type and shape that a model declares.
#pragma once

#include "assay/tensor.h"

namespace assay::graph {

/// The shape as which an array of `shape` serves for `wanted`: its own, or that with axes
/// of 1 restored, or none for a single element. Otherwise throws InputError, with a remedy.
Shape fit_shape(std::span<const int64_t> shape, const TensorInfo& wanted);

/// The same numbers as `dtype`; floats are rounded. A float type that NumPy lacks is also taken
/// from its bits, as unsigned integers of its size. Throws InputError on a value that does not fit.
Tensor convert(const TensorView& tensor, DType dtype);

/// For elements that a file or an array holds only as bits, such as NumPy's V2. Throws InputError
/// unless `wanted` is a type of that size that NumPy lacks.
void expect_takes_bits(DType held_as, const TensorInfo& wanted);

/// Both of these.
Tensor fit(const TensorView& tensor, const TensorInfo& wanted);

/// The coordinates of the element at `offset`.
Shape coordinates(std::span<const int64_t> shape, int64_t offset);

}  // namespace assay::graph
