// A step of an LSTM on int8 or int16. Gates are Q3.12 before their activation and Q0.15 after it;
// the cell state is int16, with a scale that is a power of two.
#include <algorithm>
#include <cmath>

#include "base/fixed_math.h"
#include "formats/tflite/families/lstm.h"
#include "formats/tflite/products.h"
#include "formats/tflite/scope.h"
#include "formats/tflite/tables.h"

namespace assay::formats::tflite {
namespace {

constexpr int kGatePower = -12;

// The positions of the multipliers, as in StatedParameters.
enum Product {
  kFromInput = 0,
  kFromHidden = 4,
  kForgetToCell = 8,
  kInputToCell,
  kToHidden,
  kProducts
};

Expr add_saturating(const Expr& a, const Expr& b) {
  const Expr left = a.cast(DType::kInt32);
  return saturate(left + b.cast(DType::kInt32), DType::kInt16);
}

class IntegerCell : public LstmCell {
 public:
  explicit IntegerCell(const Layer& layer)
      : layer_(layer),
        is_tflm_(layer.oracle() == Oracle::kTflm),
        gates_(gates_of(layer)),
        hidden_(layer.input(kHiddenState)),
        cell_scale_(layer.input(kCellState).scale()),
        cell_power_(static_cast<int>(std::lround(std::log2(cell_scale_)))),
        cells_(layer.input(kCellState).value.dim(1)),
        multipliers_(multipliers_of(layer, ratios())),
        recurrent_weights_(stack(kRecurrentWeights)),
        logistic_(make_table(layer.builder(), DType::kInt16,
                             [&](int64_t x) {
                               return is_tflm_ ? interpolated_logistic(3 * x)
                                               : FixedMath(16).logistic(x, 3);
                             })),
        gate_tanh_(tanh_table(kGatePower)),
        cell_tanh_(cell_power_ == kGatePower ? gate_tanh_ : tanh_table(cell_power_)) {}

  Expr weigh_inputs(const Input& rows) const override {
    const std::optional<Expr> bias =
        is_normalized() ? std::nullopt : std::optional(stack(kGateBias));
    return weigh(rows, stack(kInputWeights), bias, kFromInput, DType::kInt16);
  }

  LstmState step(const Expr& weighed_input, const LstmState& state) const override {
    // Only TFLite Micro saturates this part by itself.
    const Expr weighed_hidden = weigh(hidden_.with(state.hidden), recurrent_weights_, {},
                                      kFromHidden, is_tflm_ ? DType::kInt16 : DType::kInt32);
    const Sums sums{weighed_input, weighed_hidden};
    const Expr forget = activate_gate(kForgetGate, sums, state.cell);
    const Expr admit = gates_[0] == kInputGate
                           ? activate_gate(kInputGate, sums, state.cell)
                           : (-forget.cast(DType::kInt32) + INT16_MAX).cast(DType::kInt16);
    const Expr candidate = activate_gate(kCellGate, sums, state.cell);
    const Expr kept = to_cell(forget * state.cell, kForgetToCell, 15);
    const Expr added = to_cell(admit * candidate, kInputToCell, 30 + cell_power_);
    const Expr cell = clip_cell(add_saturating(kept, added));
    const Expr shown = activate_gate(kOutputGate, sums, cell);
    return {to_hidden(shown * look_up(cell, cell_tanh_)), cell};
  }

 private:
  // Of all gates. Each gate adds its own parts, so that the total need never be stored.
  struct Sums {
    Expr of_input;
    Expr of_hidden;
  };

  Input input(int first, Gate gate) const { return layer_.input(first + gate); }
  bool is_normalized() const { return layer_.has_input(kNormWeights + int{kForgetGate}); }

  // LiteRT takes from these the scales of the gates before normalization, and of the unprojected
  // state.
  Encoding intermediate(size_t index) const {
    const std::vector<int>& tensors = layer_.op().intermediates;
    expect(index < tensors.size(), "it must have 5 intermediate tensors, but has {}",
           tensors.size());
    return Encoding(layer_.scope().tensor(tensors[index]));
  }

  Encoding unprojected() const {
    return is_tflm_ || layer_.op().intermediates.empty() ? Encoding(hidden_) : intermediate(4);
  }

  float gate_scale(Gate gate) const {
    return is_normalized() ? intermediate(gate).scale() : std::ldexp(1.0F, kGatePower);
  }

  // LiteRT works out its ratios in float32.
  double in_oracles_precision(double value) const {
    return is_tflm_ ? value : static_cast<float>(value);
  }

  std::vector<double> ratios() const {
    std::vector<double> ratios(kProducts);
    for (const Gate gate : gates_) {
      const auto ratio = [&](double scale, int weights) {
        return in_oracles_precision(in_oracles_precision(scale * input(weights, gate).scale()) /
                                    gate_scale(gate));
      };
      ratios[kFromInput + int{gate}] = ratio(layer_.input().scale(), kInputWeights);
      ratios[kFromHidden + int{gate}] = ratio(hidden_.scale(), kRecurrentWeights);
    }
    ratios[kForgetToCell] = 0x1p-15;
    ratios[kInputToCell] = 0x1p-30 / cell_scale_;
    ratios[kToHidden] = in_oracles_precision(0x1p-30 / unprojected().scale());
    return ratios;
  }

  Expr tanh_table(int power) const {
    expect(power >= -15 && power <= -1, "the cell state's scale must be 2^-15 to 2^-1, but is {}",
           cell_scale_);
    return make_table(layer_.builder(), DType::kInt16, [&](int64_t x) {
      // 3 * x * 2^(power + 12), rounded.
      return is_tflm_ ? interpolated_tanh((((3 * x) << (power + 15)) + 4) >> 3)
                      : FixedMath(16).tanh(x, 15 + power);
    });
  }

  // All gates' weights or biases as one tensor, for a single matrix product.
  Expr stack(int first) const {
    std::vector<Expr> parts;
    for (const Gate gate : gates_) {
      parts.push_back(input(first, gate).value);
      expect(parts.back().dim(0) == cells_, "each gate must have {} cells, but one has {}", cells_,
             parts.back().dim(0));
    }
    return concatenate(parts, 0);
  }

  Expr weigh(const Input& rows, const Expr& weights, const std::optional<Expr>& bias, Product first,
             DType dtype) const {
    Multipliers multipliers;
    for (const Gate gate : gates_)
      multipliers.insert(multipliers.end(), cells_, multipliers_[first + int{gate}]);
    const Expr sums = accumulate({}, rows.with(as_pixels(rows.value)), as_pixels(weights), bias);
    return rescale(sums, multipliers, layer_.rounding(), dtype).reshape({rows.value.dim(0), -1});
  }

  Expr activate_gate(Gate gate, const Sums& sums, const Expr& cell) const {
    const auto part = [&](const Expr& all) {
      return all.slice(1, (gate - gates_[0]) * cells_, cells_);
    };
    const Expr of_input = part(sums.of_input);
    Expr sum = add_saturating(of_input, part(sums.of_hidden));
    if (const std::optional<Input> peephole = peephole_of(layer_, gate)) {
      const Multiplier multiplier =
          to_multiplier(std::ldexp(peephole->scale(), cell_power_) / gate_scale(gate));
      sum = add_saturating(sum, rescale(cell * peephole->value, {multiplier}, layer_.rounding()));
    }
    if (is_normalized()) sum = normalize(gate, sum);
    return look_up(sum, gate == kCellGate ? gate_tanh_ : logistic_);
  }

  Expr normalize(Gate gate, const Expr& sum) const {
    const Input weights = input(kNormWeights, gate);
    const Multiplier multiplier = to_multiplier(weights.scale());
    return sum.apply(
        "QUANTIZED_LAYER_NORM", {weights.value, input(kGateBias, gate).value}, DType::kInt16,
        {{"multiplier", int64_t{multiplier.fraction}},
         {"shift", int64_t{31 + kGatePower - multiplier.exponent}},
         {"least_variance", static_cast<int64_t>(std::clamp(10000 * weights.scale(), 1.0F, 1e9F))},
         {"double_round", layer_.rounding() == Rounding::kDouble}});
  }

  Expr to_cell(const Expr& product, Product which, int shift) const {
    if (is_tflm_) return rescale(product, {multipliers_[which]}, layer_.rounding(), DType::kInt16);
    return shift_right_away(product, shift, DType::kInt16);
  }

  Expr clip_cell(const Expr& cell) const {
    const float clip = layer_.real_option("cell_clip");
    const double bound =
        std::min<double>(std::trunc(in_oracles_precision(double{clip} / cell_scale_)), INT16_MAX);
    return (is_tflm_ ? clip : bound) > 0 ? cell.clamp(-bound, bound) : cell;
  }

  Expr to_hidden(const Expr& product) const {
    const Multipliers multiplier = {multipliers_[kToHidden]};
    if (!layer_.has_input(kProjectionWeights)) {
      return rescale(product, multiplier, layer_.rounding(),
                     {hidden_.dtype(), unprojected().zero_point()});
    }
    // Before a projection LiteRT negates the zero point.
    const int64_t zero_point = std::min<int64_t>(-unprojected().zero_point(), INT8_MAX);
    const Tensor narrow{.dtype = DType::kInt8, .quantization = {{1}, {zero_point}}};
    const Input rows{Encoding(narrow),
                     as_pixels(rescale(product, multiplier, layer_.rounding(), Encoding(narrow)))};
    const Input weights = layer_.input(kProjectionWeights);
    const Expr sums =
        accumulate({}, rows, as_pixels(weights.value), layer_.optional_value(kProjectionBias));
    const Multiplier projection =
        to_multiplier(weights.scale() * unprojected().scale() / hidden_.scale());
    const Expr hidden =
        rescale(sums, {projection}, layer_.rounding(), hidden_).reshape({product.dim(0), -1});
    const float bound = std::min<float>(
        std::trunc(layer_.real_option("proj_clip") / layer_.output().scale()), INT8_MAX);
    return bound > 0 ? hidden.clamp(-bound, bound) : hidden;
  }

  const Layer& layer_;
  bool is_tflm_;
  std::vector<Gate> gates_;
  Input hidden_;
  float cell_scale_;
  int cell_power_;
  int64_t cells_;
  Multipliers multipliers_;
  Expr recurrent_weights_;
  Expr logistic_;
  Expr gate_tanh_;
  Expr cell_tanh_;
};

}  // namespace

std::unique_ptr<LstmCell> make_integer_cell(const Layer& layer) {
  return std::make_unique<IntegerCell>(layer);
}

}  // namespace assay::formats::tflite
