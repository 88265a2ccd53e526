// TFLite's integer LSTM over a whole sequence, in the form that microcontrollers run: four gates,
// and neither peepholes, normalization nor projection.
#include "ops/families/lstm.h"

#include <algorithm>

#include "base/interrupt.h"
#include "ops/families.h"
#include "ops/families/numbers.h"
#include "ops/families/sum_ranges.h"

namespace assay::ops {
namespace {

using In = LstmInput;
enum LstmOutput { kSequenceOut, kHiddenOut, kCellOut };

int64_t to_int16(int64_t value) { return std::clamp<int64_t>(value, INT16_MIN, INT16_MAX); }

void check_lstm(Check& check) {
  check.expect_rank(In::kSequence, 3);
  check.expect_rank(In::kCell, 2);
  const Operand& sequence = check.input(In::kSequence);
  const int64_t batch = sequence.dim(1 - LstmSpec::of(check.attributes()).time_axis);
  const int64_t cells = check.input(In::kCell).dim(1);
  check.error_if(sequence.size() == 0 || cells == 0, "no operand may be empty");
  for (const size_t state : {In::kHidden, In::kCell}) check.expect_shape(state, {batch, cells});
  check.expect_shape(In::kInputWeights, {kGates * cells, sequence.dim(2)});
  check.expect_shape(In::kRecurrentWeights, {kGates * cells, cells});
  check.expect_shape(In::kBias, {kGates * cells});
  for (const size_t table : {In::kLogistic, In::kGateTanh, In::kCellTanh}) {
    check.expect_shape(table, {65536});
  }
  check.infer({sequence.dim(0), sequence.dim(1), cells}, kSequenceOut);
  for (const size_t state : {kHiddenOut, kCellOut}) check.infer({batch, cells}, state);
}

class Lstm {
 public:
  explicit Lstm(const Call& call)
      : call_(call),
        spec_(LstmSpec::of(call.attributes())),
        cells_(call.input(In::kCell).dim(1)),
        sum_bits_(bits_of(call.input(In::kBias).dtype())) {}

  void run() const {
    const Operand &hidden = call_.output(kHiddenOut), &output = call_.output(kSequenceOut);
    hidden.assign(call_.input(In::kHidden));
    call_.output(kCellOut).assign(call_.input(In::kCell));
    // In either layout, each sequence of the batch meets its rows in the order of time.
    for (int64_t row = 0; row < output.dim(0) * output.dim(1); ++row) {
      poll_interrupt();
      const int64_t sequence = spec_.time_axis == 0 ? row % output.dim(1) : row / output.dim(1);
      for (int64_t cell = 0; cell < cells_; ++cell) {
        output.set(row * cells_ + cell, advance(row, sequence, cell));
      }
      hidden.copy(sequence * cells_, output, row * cells_, cells_);
    }
  }

 private:
  // Updates a cell's state, and returns its output.
  int64_t advance(int64_t row, int64_t sequence, int64_t cell) const {
    const auto gate = [&](Gate which) { return activate(which, row, sequence, cell); };
    const Operand& states = call_.output(kCellOut);
    const int64_t old = states.integer(sequence * cells_ + cell);
    const int64_t kept =
        scale(gate(kForgetGate) * old, LstmSpec::kForgetToCell, spec_.cell_rounding);
    const int64_t added =
        scale(gate(kInputGate) * gate(kCellGate), LstmSpec::kInputToCell, spec_.cell_rounding);
    const int64_t state =
        std::clamp(to_int16(to_int16(kept) + to_int16(added)), -spec_.cell_clip, spec_.cell_clip);
    states.set(sequence * cells_ + cell, state);

    const int64_t shown = scale(gate(kOutputGate) * look_up(In::kCellTanh, state),
                                LstmSpec::kToHidden, spec_.rounding);
    const DType dtype = call_.output(kHiddenOut).dtype();
    return std::clamp(call_.add(shown, spec_.hidden_zp, 32), graph::lowest_integer(dtype),
                      graph::highest_integer(dtype));
  }

  int64_t activate(Gate gate, int64_t row, int64_t sequence, int64_t cell) const {
    const int64_t unit = gate * cells_ + cell;
    const Rounding rounding = sum_bits_ == 32 ? spec_.rounding : Rounding::kSingle;
    const int64_t input_sum =
        call_.add(weigh(call_.input(In::kSequence), row, spec_.input_zp, In::kInputWeights, unit),
                  call_.input(In::kBias).integer(unit), sum_bits_);
    const int64_t hidden_sum =
        weigh(call_.output(kHiddenOut), sequence, spec_.hidden_zp, In::kRecurrentWeights, unit);
    const int64_t of_input = to_int16(scale(input_sum, LstmSpec::kFromInput + int{gate}, rounding));
    int64_t of_hidden = scale(hidden_sum, LstmSpec::kFromHidden + int{gate}, rounding);
    if (spec_.saturates_parts) of_hidden = to_int16(of_hidden);
    return look_up(gate == kCellGate ? In::kGateTanh : In::kLogistic,
                   to_int16(call_.add(of_input, of_hidden, 32)));
  }

  int64_t weigh(const Operand& rows, int64_t row, int64_t zero_point, size_t weight_input,
                int64_t unit) const {
    const Operand& weights = call_.input(weight_input);
    const int64_t length = weights.dim(1);
    int64_t sum = 0;
    for (int64_t i = 0; i < length; ++i) {
      sum += (rows.integer(row * length + i) - zero_point) * weights.integer(unit * length + i);
    }
    return call_.fit(sum, sum_bits_);
  }

  int64_t scale(int64_t value, int product, Rounding rounding) const {
    return call_.fit(apply_scale(value, spec_.scales[product], rounding), 32);
  }

  int64_t look_up(size_t table, int64_t value) const {
    return call_.input(table).integer(value + 32768);
  }

  const Call& call_;
  LstmSpec spec_;
  int64_t cells_;
  int sum_bits_;
};

void run_lstm(const Call& call) { Lstm(call).run(); }

// Follows the class above, for any state and any gate.
Interval range_of_lstm(Bounding& node) {
  const LstmSpec spec = LstmSpec::of(node.attributes());
  const int bits = bits_of(node.input(In::kBias).dtype());
  const auto sums = [&](const Interval& factors, size_t weights, std::optional<size_t> bias) {
    return range_of_sums(node, factors, {weights, 0, node.input(weights).dim(1), 1, bias, bits});
  };
  const auto scale = [&](const Interval& values, int product, Rounding rounding) {
    return node.fit(scaled(values, spec.scales[product], rounding), 32);
  };
  const Interval of_input =
      sums(node.of(In::kSequence) - spec.input_zp, In::kInputWeights, In::kBias);
  const Interval of_hidden =
      sums(any_value(node) - spec.hidden_zp, In::kRecurrentWeights, std::nullopt);
  const Interval narrow = Interval::of_bits(16);
  const Rounding rounding = bits == 32 ? spec.rounding : Rounding::kSingle;
  for (int gate = 0; gate < kGates; ++gate) {
    scale(of_input, LstmSpec::kFromInput + gate, rounding);
    node.fit(scale(of_hidden, LstmSpec::kFromHidden + gate, rounding) + narrow, 32);
  }
  for (const int product : {LstmSpec::kForgetToCell, LstmSpec::kInputToCell}) {
    scale(narrow * narrow, product, spec.cell_rounding);
  }
  node.fit(scale(narrow * narrow, LstmSpec::kToHidden, spec.rounding) + spec.hidden_zp, 32);
  return any_value(node);
}

}  // namespace

graph::Attributes LstmSpec::attributes() const {
  std::vector<int64_t> multipliers, shifts;
  for (const Scale scale : scales) {
    multipliers.push_back(scale.multiplier);
    shifts.push_back(scale.shift);
  }
  return {{attr::kMultipliers, multipliers},
          {attr::kShifts, shifts},
          {attr::kDoubleRound, rounding == Rounding::kDouble},
          {attr::kCellDoubleRound, cell_rounding == Rounding::kDouble},
          {attr::kSaturatesParts, saturates_parts},
          {attr::kCellClip, cell_clip},
          {attr::kInputZp, input_zp},
          {attr::kHiddenZp, hidden_zp},
          {attr::kTimeAxis, time_axis}};
}

LstmSpec LstmSpec::of(const graph::Attributes& attributes) {
  LstmSpec spec{.rounding = stated_rounding(attributes),
                .cell_rounding = stated_rounding(attributes, attr::kCellDoubleRound),
                .saturates_parts = attributes.get(attr::kSaturatesParts),
                .cell_clip = attributes.get(attr::kCellClip),
                .input_zp = attributes.get(attr::kInputZp),
                .hidden_zp = attributes.get(attr::kHiddenZp),
                .time_axis = attributes.get(attr::kTimeAxis)};
  for (size_t i = 0; i < spec.scales.size(); ++i) {
    spec.scales[i] = {static_cast<int32_t>(attributes.get(attr::kMultipliers)[i]),
                      static_cast<int32_t>(attributes.get(attr::kShifts)[i])};
  }
  return spec;
}

std::vector<Operator> lstm_operators() {
  return {
      // The tables are those of WIDE_TABLE. LstmSpec explains the attributes.
      {Op::kQuantizedLstm,
       "input: T, hidden: T, cell: int16, input_weights: int8, recurrent_weights: int8, bias: Sum, "
       "const logistic: int16, const gate_tanh: int16, const cell_tanh: int16 "
       "-> output: T, hidden_out: T, cell_out: int16",
       {{"int8 int32"}, {"int16 int48"}},
       check_lstm,
       run_lstm,
       {.needs = kExtra,
        .attributes = {attr::kMultipliers, attr::kShifts, attr::kDoubleRound,
                       attr::kCellDoubleRound, attr::kSaturatesParts, attr::kCellClip,
                       attr::kInputZp, attr::kHiddenZp, attr::kTimeAxis},
        .range = range_of_lstm}},
  };
}

}  // namespace assay::ops
