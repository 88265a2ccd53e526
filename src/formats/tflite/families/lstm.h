// What the float and the integer LSTM share.
#pragma once

#include <optional>

#include "formats/tflite/layer.h"
#include "ops/unrolled_lstm.h"

namespace assay::formats::tflite {

using ops::Gate;
using ops::LstmResult;
using ops::LstmState;
using enum ops::Gate;

/// The positions of the operator's inputs. A gate's is the first of its kind plus the Gate.
enum LstmSlot {
  kInputWeights = 1,
  kRecurrentWeights = 5,
  kGateBias = 12,
  kProjectionWeights = 16,
  kProjectionBias,
  kHiddenState,
  kCellState,
  kNormWeights,
};

/// Without an input gate, one less the forget gate serves as that.
std::vector<Gate> gates_of(const LayerLowering& layer);

std::optional<Input> peephole_of(const LayerLowering& layer, Gate gate);

/// With four gates, and neither peepholes, normalization nor projection.
bool is_plain_lstm(const LayerLowering& layer);

inline int time_axis_of(const LayerLowering& layer) {
  return layer.option("time_major") != 0 ? 0 : 1;
}

LstmResult float_lstm(const LayerLowering& layer, const LstmState& state);
LstmResult integer_lstm(const LayerLowering& layer, const LstmState& state);

}  // namespace assay::formats::tflite
