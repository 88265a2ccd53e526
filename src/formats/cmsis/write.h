// One layer's golden vectors, with the macros and arrays that CMSIS-NN's unit tests use.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "formats/cmsis/header_writer.h"
#include "formats/tflite/model.h"

namespace assay::formats::cmsis {

struct SampledTensor {
  Tensor values;
  int64_t zero_point = 0;
  /// Only that of an LSTM's cell state matters.
  float scale = 1;
};

/// A .tflite operator that states its parameters, with the values that went in and came out.
struct Sample {
  tflite::OperatorEntry op;
  /// In the operator's order.
  std::vector<std::optional<SampledTensor>> inputs;
  SampledTensor output;
  bool rounds_once = false;
};

/// Throws UnsupportedError unless CMSIS-NN has vectors for the .tflite operator of this name.
void expect_layout_for(std::string_view op);

/// What read_vectors reads. Throws UnsupportedError on an operator or a type that has no layout.
void write_vectors(const Sample& sample, HeaderWriter& headers);

}  // namespace assay::formats::cmsis
