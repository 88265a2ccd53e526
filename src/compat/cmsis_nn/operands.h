// From CMSIS-NN's arguments to the operands and parameters of the .tflite operators.
#pragma once

#include "compat/cmsis_nn/arguments.h"
#include "compat/cmsis_nn/layer.h"
#include "formats/tflite/model_builder.h"

namespace assay::cmsis_nn {

using formats::tflite::kAbsent;
using formats::tflite::ModelBuilder;
using formats::tflite::Multiplier;
using formats::tflite::OperatorEntry;

/// The bits of a signed integer type. Unlike a DType it leaves no gap in a struct of int32.
using Bits = int32_t;
template <class T>
inline constexpr Bits kBitsOf = 8 * sizeof(T);
DType type_of(Bits bits);

/// How sums become outputs, apart from the multipliers.
struct Finish {
  Bits bits;
  int32_t offset;
  cmsis_nn_activation range;
};

/// The int16 functions ignore their offsets, which callers therefore need not set.
template <class T>
int32_t offset_of(const int32_t& offset) {
  return kBitsOf<T> == 8 ? offset : 0;
}

template <class T, class Params>
Finish finish_of(const Params& params) {
  return {kBitsOf<T>, offset_of<T>(params.output_offset), params.activation};
}

/// Empty if `data` is null.
Constant optional_array(const void* data, int64_t count, Bits bits);
Constant array(const void* data, int64_t count, Bits bits, std::string_view what);

/// A stride or a dilation, made 1 along an axis that has one position, where callers leave it
/// unset.
inline cmsis_nn_tile steps_over(cmsis_nn_tile steps, cmsis_nn_tile positions) {
  return {positions.w == 1 ? 1 : steps.w, positions.h == 1 ? 1 : steps.h};
}

Shape shape_of(const cmsis_nn_dims& dims, std::string_view what);

int add_input(ModelBuilder& model, Bits bits, const Shape& shape, int32_t offset = 0);
/// Absent if `values` is empty.
int add_constant(ModelBuilder& model, Constant values, Bits bits, const Shape& shape,
                 int32_t offset = 0);

Multiplier multiplier_of(int32_t multiplier, int32_t shift);
/// From two arrays of int32.
std::vector<Multiplier> multipliers_of(Constant multipliers, Constant shifts);

/// What of `range` lies within the type.
formats::tflite::Range range_of(const cmsis_nn_activation& range, Bits bits);

/// The graph that ends with `op`. Throws unless its result has that shape.
graph::Graph finish_with(ModelBuilder& model, OperatorEntry op, const Finish& finish,
                         const Shape& shape);
/// The same for one whose result is in the model already.
graph::Graph graph_of(ModelBuilder& model, int result);

}  // namespace assay::cmsis_nn
