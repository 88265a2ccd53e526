#include "ops/unrolled_lstm.h"

#include <algorithm>

#include "base/fail.h"

namespace assay::ops {
namespace {

// Each step is some fifty nodes.
constexpr int64_t kMostSteps = 20'000;

// It asks for DOUBLE_ROUND, which needs an extension, only where that makes a difference.
Expr scale_by(const Expr& value, std::vector<Scale> scales, Rounding rounding, DType dtype,
              int64_t zero_point = 0) {
  const bool scale32 = value.dtype() != DType::kInt48;
  if (!scale32 || std::ranges::none_of(scales, &Scale::can_round_twice)) {
    rounding = Rounding::kSingle;
  }
  return value.rescale(dtype, {.scales = std::move(scales),
                               .rounding = rounding,
                               .output_zp = zero_point,
                               .scale32 = scale32});
}

Expr look_up(const Expr& value, const Expr& table) {
  return value.apply(Op::kWideTable, {table}, DType::kInt16);
}

}  // namespace

LstmResult LstmCell::unroll(const Expr& input, int64_t time_axis, LstmState state) const {
  const int64_t steps = input.dim(time_axis), batch = input.dim(1 - time_axis);
  if (steps > kMostSteps) {
    fail<LimitError>("it has {} time steps, and at most {} can be unrolled", steps, kMostSteps);
  }
  const Expr weighed = weigh_inputs(input.reshape({steps * batch, input.dim(2)}))
                           .reshape({input.dim(0), input.dim(1), -1});
  std::vector<Expr> outputs;
  for (int64_t time = 0; time < steps; ++time) {
    state = step(weighed.slice(time_axis, time, 1).reshape({batch, -1}), state);
    outputs.push_back(state.hidden.insert_axis(time_axis));
  }
  return {concatenate(outputs, time_axis), state};
}

Expr add_saturating(const Expr& a, const Expr& b) {
  const Expr left = a.cast(DType::kInt32);
  return (left + b.cast(DType::kInt32)).rescale(DType::kInt16, {});
}

Expr IntegerLstmCell::weigh_inputs(const Expr& rows) const {
  return weigh(rows, LstmSpec::kFromInput, DType::kInt16);
}

LstmState IntegerLstmCell::step(const Expr& weighed_input, const LstmState& state) const {
  const Expr weighed_hidden = weigh(state.hidden, LstmSpec::kFromHidden,
                                    spec_.saturates_parts ? DType::kInt16 : DType::kInt32);
  const int64_t cells = state.cell.dim(1);
  // Each gate adds its own parts, so that the total need never be stored.
  const auto activate = [&](Gate gate, const Expr& cell) {
    const int64_t start = (gate - first_gate_) * cells;
    const Expr of_input = weighed_input.slice(1, start, cells);
    const Expr sum = add_saturating(of_input, weighed_hidden.slice(1, start, cells));
    return look_up(adjust(gate, sum, cell),
                   gate == kCellGate ? constants_.gate_tanh : constants_.logistic);
  };
  const auto to_cell = [&](const Expr& product, LstmSpec::Product which) {
    return scale_by(product, {spec_.scales[which]}, spec_.cell_rounding, DType::kInt16);
  };

  const Expr forget = activate(kForgetGate, state.cell);
  const Expr admit = first_gate_ == kInputGate
                         ? activate(kInputGate, state.cell)
                         : (-forget.cast(DType::kInt32) + INT16_MAX).cast(DType::kInt16);
  const Expr candidate = activate(kCellGate, state.cell);
  const Expr kept = to_cell(forget * state.cell, LstmSpec::kForgetToCell);
  const Expr added = to_cell(admit * candidate, LstmSpec::kInputToCell);
  const auto clip = static_cast<double>(spec_.cell_clip);
  const Expr cell = add_saturating(kept, added).clamp(-clip, clip);
  const Expr shown = activate(kOutputGate, cell);
  return {to_hidden(shown * look_up(cell, constants_.cell_tanh), state.hidden.dtype()), cell};
}

Expr IntegerLstmCell::to_hidden(const Expr& product, DType dtype) const {
  return scale_by(product, {spec_.scales[LstmSpec::kToHidden]}, spec_.rounding, dtype,
                  spec_.hidden_zp);
}

Expr IntegerLstmCell::weigh(const Expr& rows, LstmSpec::Product first, DType dtype) const {
  Builder& builder = rows.builder();
  const auto number = [&](DType type, int64_t value) {
    return Expr(builder, builder.integer(type, value));
  };
  const bool of_input = first == LstmSpec::kFromInput;
  const Expr weights = of_input ? constants_.input_weights : constants_.recurrent_weights;
  const DType sum_type = rows.dtype() == DType::kInt16 ? DType::kInt48 : DType::kInt32;
  graph::Attributes attributes = pointwise_window();
  attributes.set(attr::kAccType, sum_type);
  const Expr sums =
      as_pixels(rows).apply(Op::kConv2d,
                            {as_pixels(weights), of_input ? constants_.bias : number(sum_type, 0),
                             number(rows.dtype(), of_input ? spec_.input_zp : spec_.hidden_zp),
                             number(weights.dtype(), 0)},
                            sum_type, std::move(attributes));

  const int64_t cells = weights.dim(0) / (kGates - first_gate_);
  std::vector<Scale> scales;
  for (int gate = first_gate_; gate < kGates; ++gate) {
    scales.insert(scales.end(), cells, spec_.scales[first + gate]);
  }
  return scale_by(sums, std::move(scales), spec_.rounding, dtype).reshape({rows.dim(0), -1});
}

}  // namespace assay::ops
