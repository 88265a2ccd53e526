// A step of an LSTM on float32, whose weights may be integers.
#include "formats/tflite/families/lstm.h"
#include "formats/tflite/products.h"

namespace assay::formats::tflite {
namespace {

Expr clip(const Expr& value, float bound) { return bound > 0 ? value.clamp(-bound, bound) : value; }

Expr normalize(const Expr& rows) {
  const auto mean = [&](const Expr& values) {
    return values.reduce(Op::kReduceSum, 1) * (1.0 / static_cast<double>(rows.dim(1)));
  };
  const Expr deviations = rows - mean(rows);
  return deviations * (mean(deviations * deviations) + 1e-8).apply(Op::kRsqrt);
}

class FloatCell : public ops::LstmCell {
 public:
  explicit FloatCell(const LayerLowering& layer) : layer_(layer), gates_(gates_of(layer)) {}

  Expr weigh_inputs(const Expr& rows) const override {
    std::vector<Expr> parts;
    parts.reserve(gates_.size());
    for (const Gate gate : gates_)
      parts.push_back(float_dense(layer_, layer_.input().with(rows), input(kInputWeights, gate)));
    return concatenate(parts, 1);
  }

  LstmState step(const Expr& weighed_input, const LstmState& state) const override {
    const auto gate = [&](Gate which, const Expr& cell) {
      return sum_gate(which, weighed_input, {state.hidden, cell});
    };
    const Expr forget = gate(kForgetGate, state.cell).apply(Op::kSigmoid);
    const Expr admit = gates_[0] == kInputGate ? gate(kInputGate, state.cell).apply(Op::kSigmoid)
                                               : forget.like(1) - forget;
    const Expr candidate = activate(layer_.activation(), layer_, gate(kCellGate, state.cell));
    const Expr cell =
        clip(forget * state.cell + admit * candidate, layer_.real_option("cell_clip"));
    const Expr shown = gate(kOutputGate, cell).apply(Op::kSigmoid);
    return {project(shown * activate(layer_.activation(), layer_, cell)), cell};
  }

 private:
  Input input(int first, Gate gate) const { return layer_.input(first + gate); }

  Expr sum_gate(Gate gate, const Expr& weighed_input, const LstmState& state) const {
    const int64_t cells = state.cell.dim(1);
    const Input recurrent = input(kRecurrentWeights, gate);
    const bool is_diagonal = recurrent.value.rank() == 1;
    Expr sum = is_diagonal
                   ? state.hidden * real_weights(recurrent)
                   : float_dense(layer_, layer_.input(kHiddenState).with(state.hidden), recurrent);
    sum = sum + weighed_input.slice(1, (gate - gates_[0]) * cells, cells);
    if (const std::optional<Input> peephole = peephole_of(layer_, gate))
      sum = sum + state.cell * real_weights(*peephole);
    if (layer_.has_input(kNormWeights + int{gate}))
      sum = normalize(sum) * input(kNormWeights, gate).value;
    return sum + input(kGateBias, gate).value;
  }

  Expr project(const Expr& hidden) const {
    if (!layer_.has_input(kProjectionWeights)) return hidden;
    const Expr projected =
        float_dense(layer_, layer_.input(kHiddenState).with(hidden),
                    layer_.input(kProjectionWeights), layer_.optional_value(kProjectionBias));
    return clip(projected, layer_.real_option("proj_clip"));
  }

  const LayerLowering& layer_;
  std::vector<Gate> gates_;
};

}  // namespace

LstmResult float_lstm(const LayerLowering& layer, const LstmState& state) {
  return FloatCell(layer).unroll(layer.input().value, time_axis_of(layer), state);
}

}  // namespace assay::formats::tflite
