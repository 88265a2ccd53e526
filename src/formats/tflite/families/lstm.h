// What the float and the integer LSTM share.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "formats/tflite/layer.h"

namespace assay::formats::tflite {

enum Gate { kInputGate, kForgetGate, kCellGate, kOutputGate };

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
std::vector<Gate> gates_of(const Layer& layer);

std::optional<Input> peephole_of(const Layer& layer, Gate gate);

/// Both are [batch, size].
struct LstmState {
  Expr hidden;
  Expr cell;
};

/// The arithmetic of one time step.
class LstmCell {
 public:
  virtual ~LstmCell() = default;

  /// What rows of the input add to the gates, as [rows, gates * cells].
  virtual Expr weigh_inputs(const Input& rows) const = 0;
  virtual LstmState step(const Expr& weighed_input, const LstmState& state) const = 0;
};

std::unique_ptr<LstmCell> make_float_cell(const Layer& layer);
std::unique_ptr<LstmCell> make_integer_cell(const Layer& layer);

}  // namespace assay::formats::tflite
