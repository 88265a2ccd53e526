// An LSTM as matrix products and element-wise nodes for each time step: the expansion of
// QUANTIZED_LSTM, and the form of every LSTM which that operator does not cover.
#pragma once

#include "ops/expression.h"
#include "ops/families/lstm.h"

namespace assay::ops {

/// Both are [batch, size].
struct LstmState {
  Expr hidden;
  Expr cell;
};

struct LstmResult {
  Expr output;
  LstmState state;
};

/// The arithmetic of one time step.
class LstmCell {
 public:
  virtual ~LstmCell() = default;

  /// Throws LimitError on too many steps.
  LstmResult unroll(const Expr& input, int64_t time_axis, LstmState state) const;

 private:
  /// What rows of the input add to the gates, as [rows, gates * cells].
  virtual Expr weigh_inputs(const Expr& rows) const = 0;
  virtual LstmState step(const Expr& weighed_input, const LstmState& state) const = 0;
};

/// As the inputs of a QUANTIZED_LSTM, but the bias may have one element for all.
struct LstmConstants {
  Expr input_weights;
  Expr recurrent_weights;
  Expr bias;
  Expr logistic;
  Expr gate_tanh;
  Expr cell_tanh;
};

/// A step of QUANTIZED_LSTM.
class IntegerLstmCell : public LstmCell {
 public:
  /// If the weights start at the forget gate, one less that serves as the input gate.
  IntegerLstmCell(const LstmSpec& spec, const LstmConstants& constants,
                  Gate first_gate = kInputGate)
      : spec_(spec), constants_(constants), first_gate_(first_gate) {}

 private:
  /// What is activated, given the sum of a gate's two parts.
  virtual Expr adjust(Gate /*gate*/, const Expr& sum, const Expr& /*cell*/) const { return sum; }
  /// From the output gate times the activated cell state.
  virtual Expr to_hidden(const Expr& product, DType dtype) const;

  Expr weigh_inputs(const Expr& rows) const final;
  LstmState step(const Expr& weighed_input, const LstmState& state) const final;
  Expr weigh(const Expr& rows, LstmSpec::Product first, DType dtype) const;

  LstmSpec spec_;
  LstmConstants constants_;
  Gate first_gate_;
};

/// Of an int16 and an int16 or int32, as int16.
Expr add_saturating(const Expr& a, const Expr& b);

}  // namespace assay::ops
