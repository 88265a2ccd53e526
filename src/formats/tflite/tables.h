// A function of one 8-bit or 16-bit integer is worked out for every value while the model is
// lowered, and is a look-up from then on.
#pragma once

#include <array>

#include "base/function_ref.h"
#include "formats/tflite/layer.h"

namespace assay::formats::tflite {

using IntegerFunction = FunctionRef<int64_t(int64_t)>;
using RealFunction = FunctionRef<float(float)>;

/// The saturated results for each value of `dtype`, which is int8 or int16.
Expr make_table(ops::Builder& builder, DType dtype, IntegerFunction function);
Expr look_up(const Expr& value, const Expr& table);

/// These set the layer's output to a function of its input. A real function is sampled as LiteRT
/// does it: at every 8-bit value, or at every 128th of 16 bits with straight lines between.
void tabulate(const LayerLowering& layer, IntegerFunction function);
void tabulate_real(const LayerLowering& layer, RealFunction function);

/// The same with the result rounded from float64 at every value.
void tabulate_in_float64(const LayerLowering& layer, double (*function)(double));

/// Every 128th value of a function from int16 to int16.
using Samples = std::array<int16_t, 513>;

struct SoftmaxTables {
  Samples exp;                // From -10 to 0.
  Samples one_over_one_plus;  // From 0 to 1.
};

/// Those of the int16 softmax, which TFLite Micro fills in float32 and LiteRT in float64.
SoftmaxTables softmax_tables(Oracle oracle);

/// TFLite's interpolated functions, from units of 1 / (3 * 4096) to Q0.15.
int64_t interpolated_logistic(int64_t x);
int64_t interpolated_tanh(int64_t x);

}  // namespace assay::formats::tflite
