// The parameters of an integer LSTM. Its gates are Q3.12 before their activation and Q0.15 after
// it, and its cell state is int16.
#pragma once

#include <array>

#include "base/fixed_point.h"
#include "graph/attributes.h"

namespace assay::ops {

/// The order in which weights and biases are stacked.
enum Gate { kInputGate, kForgetGate, kCellGate, kOutputGate, kGates };

/// The inputs of a QUANTIZED_LSTM.
struct LstmInput {
  enum {
    kSequence,
    kHidden,
    kCell,
    kInputWeights,
    kRecurrentWeights,
    kBias,
    kLogistic,
    kGateTanh,
    kCellTanh
  };
};

/// Its attributes.
struct LstmSpec {
  /// The positions in `scales`. A gate's is the first of its kind plus the Gate.
  enum Product {
    kFromInput = 0,
    kFromHidden = 4,
    kForgetToCell = 8,
    kInputToCell,
    kToHidden,
    kProducts
  };

  /// Those of sums of int16 have 16-bit multipliers, and round once.
  std::array<Scale, kProducts> scales;
  Rounding rounding = Rounding::kSingle;
  /// Of the two products that make the cell state.
  Rounding cell_rounding = Rounding::kSingle;
  /// Whether the hidden state's part of a gate saturates to int16 before the input's is added.
  bool saturates_parts = true;
  /// The largest magnitude of the cell state; 32768 leaves it free.
  int64_t cell_clip = 32768;
  /// Only int8 has these.
  int64_t input_zp = 0;
  int64_t hidden_zp = 0;
  /// The other of the first two axes is the batch.
  int64_t time_axis = 1;

  graph::Attributes attributes() const;
  static LstmSpec of(const graph::Attributes& attributes);
};

}  // namespace assay::ops
