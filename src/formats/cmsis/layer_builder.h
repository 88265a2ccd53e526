// CMSIS-NN computes what TFLite Micro does, so a folder is restated as a .tflite model of one
// layer, whose multipliers are given instead of derived from scales.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/cmsis/test_data.h"
#include "formats/tflite/model_builder.h"

namespace assay::formats::cmsis {

/// What a folder is restated as.
struct Restatement {
  /// An input of the model. With `steps`, the array holds one of `shape` for each run.
  int feed(const TestData& data, std::string_view names, const Shape& shape, int64_t zero_point = 0,
           int64_t steps = 1);
  /// Makes `tensor` an output, which must match that array after the last run.
  void expect(const TestData& data, std::string_view names, int tensor);

  tflite::ModelBuilder model;
  /// For each run, the inputs.
  std::vector<std::vector<Tensor>> runs;
  std::vector<Tensor> expected;
  /// Of an operator with one state, if that need not start at zero.
  Bytes initial_state;
};

/// An integer layer. The operands are added in the order that the .tflite operator takes them, and
/// the output last.
struct LayerBuilder : Restatement {
  LayerBuilder(const TestData& data, std::string op_name) : data(data) {
    op.name = std::move(op_name);
  }

  /// As for feed().
  void add_input(std::string_view names, const Shape& shape, int64_t zero_point = 0,
                 int64_t steps = 1);
  void add_constant(const Tensor& values, int64_t zero_point = 0);
  /// Sizes, axes or padding.
  void add_integers(const Shape& values, const Shape& shape);
  /// Absent if the folder has none, or it is NULL.
  void add_bias(std::string_view names, int64_t channels);
  void add_state(DType dtype, const Shape& shape, int64_t zero_point = 0, float scale = 1);
  void add_absent() { op.inputs.push_back(tflite::kAbsent); }
  void set_output(const Shape& shape, int64_t offset = 0);

  /// The macro of that name, for `array`. One of int16 may do without.
  int64_t zero_point(std::string_view names, std::string_view array) const;
  /// The zero point that the macro is the negative of.
  int64_t negated_offset(std::string_view names, std::string_view array) const;

  void add_multiplier(std::string_view multiplier, std::string_view shift);
  /// From the arrays with one for each channel, or else the macros with one for all.
  void add_output_multipliers(int64_t channels);
  /// From the activation's macros.
  void clamp_output();

  const TestData& data;
  tflite::OperatorEntry op;
};

}  // namespace assay::formats::cmsis
