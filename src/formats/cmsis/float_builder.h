// Restates a folder of float vectors as .tflite layers. Those compute in float32, so float16 is
// widened on the way in and rounded once on the way out.
#pragma once

#include <string>
#include <string_view>

#include "formats/cmsis/layer_builder.h"

namespace assay::formats::cmsis {

/// Each method that returns an int adds a float32 tensor, and returns its index.
struct FloatBuilder : Restatement {
  FloatBuilder(const TestData& data, std::string op_name)
      : data(data), op_name(std::move(op_name)) {}

  int input(std::string_view names, const Shape& shape, int64_t steps = 1);
  int constant(std::string_view names, const Shape& shape);
  int number(double value);
  /// Absent if the folder has none, or says that its test passes none.
  int bias(std::string_view names, int64_t channels);

  int apply(tflite::OperatorEntry op, const Shape& shape);
  /// An operator whose result has the shape of its first input.
  int map(tflite::OperatorEntry op);
  /// Between the macros `bounds`_MIN and `bounds`_MAX.
  int clamp(int tensor, std::string_view bounds = "OUT_ACTIVATION");

  void output(int tensor, std::string_view names = kExpected);

  /// The array as float32.
  Tensor widened(std::string_view names, const Shape& shape) const;

  const TestData& data;
  /// The .tflite operator of the folder's kind.
  std::string op_name;
};

}  // namespace assay::formats::cmsis
