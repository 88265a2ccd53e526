// An LSTM on int8 or int16. The scale of its cell state is a power of two.
#include <algorithm>
#include <cmath>

#include <atomic>
#include "base/fixed_math.h"
#include "formats/tflite/families/lstm.h"
#include "formats/tflite/products.h"
#include "formats/tflite/scope.h"
#include "formats/tflite/tables.h"

namespace assay::formats::tflite {
namespace {

using ops::LstmSpec;

constexpr int kGatePower = -12;
constexpr int kLeastCellPower = -30;

// What the file's scales mean to the layer's oracle.
class Parameters {
 public:
  explicit Parameters(const LayerLowering& layer)
      : layer(layer),
        is_tflm(layer.oracle() == Oracle::kTflm),
        gates(gates_of(layer)),
        hidden(layer.input(kHiddenState)),
        cell_scale(layer.input(kCellState).scale()),
        cell_power(static_cast<int>(std::lround(std::log2(cell_scale)))),
        multipliers(multipliers_of(layer, ratios())) {
    const int least = is_tflm ? kLeastCellPower : -15;
    if (cell_power < least || cell_power > -1)
      fail<UnsupportedError>("the cell state's scale must be 2^{} to 2^-1, but is {}", least,
                             cell_scale);
  }

  const LayerLowering& layer;
  const bool is_tflm;
  const std::vector<Gate> gates;
  const Input hidden;
  const float cell_scale;
  const int cell_power;
  /// At the positions of LstmSpec::Product, as in StatedParameters.
  const Multipliers multipliers;

  Input input(int first, Gate gate) const { return layer.input(first + gate); }
  bool is_normalized() const { return layer.has_input(kNormWeights + int{kForgetGate}); }

  Encoding unprojected() const {
    return is_tflm || layer.op().intermediates.empty() ? Encoding(hidden) : intermediate(4);
  }

  float gate_scale(Gate gate) const {
    return is_normalized() ? intermediate(gate).scale() : std::ldexp(1.0F, kGatePower);
  }

  LstmSpec spec() const {
    // TFLite takes int16 as symmetric.
    const auto zero_point = [](const Input& rows) {
      return rows.dtype() == DType::kInt8 ? rows.zero_point() : 0;
    };
    LstmSpec spec{.rounding = layer.rounding(),
                  .cell_rounding = is_tflm ? layer.rounding() : Rounding::kDouble,
                  .saturates_parts = layer.stated().saturates_parts.value_or(is_tflm),
                  .input_zp = zero_point(layer.input()),
                  .hidden_zp = zero_point(hidden),
                  .time_axis = time_axis_of(layer)};
    for (int product = 0; product < LstmSpec::kProducts; ++product) {
      const DType scaled = product < LstmSpec::kFromHidden     ? sum_type(layer.input().dtype())
                           : product < LstmSpec::kForgetToCell ? sum_type(hidden.dtype())
                                                               : DType::kInt32;
      spec.scales[product] = to_scale(multipliers[product], scaled);
    }
    if (!is_tflm) {
      spec.scales[LstmSpec::kForgetToCell] = to_scale(right_shift(15));
      spec.scales[LstmSpec::kInputToCell] = to_scale(right_shift(30 + cell_power));
    }
    const float clip = layer.real_option("cell_clip");
    const double bound =
        std::min<double>(std::trunc(in_oracles_precision(double{clip} / cell_scale)), INT16_MAX);
    if ((is_tflm ? clip : bound) > 0) spec.cell_clip = static_cast<int64_t>(bound);
    return spec;
  }

  ops::LstmConstants constants() const {
    ops::Builder& builder = layer.builder();
    const DType sums = sum_type(layer.input().dtype());
    const Expr logistic = shared_table(0, [&](int64_t x) {
      return is_tflm ? interpolated_logistic(3 * x) : FixedMath(16).logistic(x, 3);
    });
    const Expr gate_tanh = tanh_table(kGatePower);
    return {
        stack(kInputWeights), stack(kRecurrentWeights),
        // Normalization adds the bias itself.
        is_normalized() ? Expr(builder, builder.integer(sums, 0)) : bias_as(sums, stack(kGateBias)),
        logistic, gate_tanh, cell_power == kGatePower ? gate_tanh : tanh_table(cell_power)};
  }

 private:
  // LiteRT takes from these the scales of the gates before normalization, and of the unprojected
  // state.
  Encoding intermediate(size_t index) const {
    const std::vector<int>& tensors = layer.op().intermediates;
    expect(index < tensors.size(), "it must have 5 intermediate tensors, but has {}",
           tensors.size());
    return Encoding(layer.scope().tensor(tensors[index]));
  }

  // LiteRT works out its ratios in float32.
  double in_oracles_precision(double value) const {
    return is_tflm ? value : static_cast<float>(value);
  }

  std::vector<double> ratios() const {
    std::vector<double> ratios(LstmSpec::kProducts);
    for (const Gate gate : gates) {
      const auto ratio = [&](double scale, int weights) {
        const double product = layer.precision()(scale * input(weights, gate).scale());
        return in_oracles_precision(in_oracles_precision(product) / gate_scale(gate));
      };
      ratios[LstmSpec::kFromInput + int{gate}] = ratio(layer.input().scale(), kInputWeights);
      ratios[LstmSpec::kFromHidden + int{gate}] = ratio(hidden.scale(), kRecurrentWeights);
    }
    ratios[LstmSpec::kForgetToCell] = 0x1p-15;
    ratios[LstmSpec::kInputToCell] = 0x1p-30 / cell_scale;
    ratios[LstmSpec::kToHidden] = in_oracles_precision(0x1p-30 / unprojected().scale());
    return ratios;
  }

  // The tables depend on no model, and filling one takes longer than all else that lowering does.
  // Without a lock, fork() cannot leave one held.
  Expr shared_table(int number, IntegerFunction function) const {
    static std::array<std::array<std::atomic<const Bytes*>, 1 - kLeastCellPower>, 2> tables;
    std::atomic<const Bytes*>& table = tables.at(is_tflm ? 0 : 1).at(number);
    if (table.load() == nullptr) {
      auto made = std::make_unique<const Bytes>(
          make_table(layer.builder(), DType::kInt16, function).data());
      if (const Bytes* none = nullptr; table.compare_exchange_strong(none, made.get()))
        std::ignore = made.release();
    }
    return {layer.builder(), layer.builder().constant(DType::kInt16, {1 << 16}, *table.load())};
  }

  Expr tanh_table(int power) const {
    return shared_table(-power, [&](int64_t x) {
      // 3 * x * 2^(power + 12), rounded.
      return is_tflm ? interpolated_tanh((((3 * x) << (power + 30)) + (1 << 17)) >> 18)
                     : FixedMath(16).tanh(x, 15 + power);
    });
  }

  // All gates' weights or biases as one tensor, for a single matrix product.
  Expr stack(int first) const {
    const int64_t cells = input(kRecurrentWeights, kOutputGate).value.dim(0);
    std::vector<Expr> parts;
    for (const Gate gate : gates) {
      parts.push_back(input(first, gate).value);
      expect(parts.back().dim(0) == cells, "each gate must have {} cells, but one has {}", cells,
             parts.back().dim(0));
    }
    return concatenate(parts, 0);
  }
};

// With what only LiteRT has: peepholes, layer normalization and projection.
class FullCell : public ops::IntegerLstmCell {
 public:
  FullCell(const Parameters& parameters, const ops::LstmConstants& constants)
      : IntegerLstmCell(parameters.spec(), constants, parameters.gates[0]),
        parameters_(parameters),
        layer_(parameters.layer) {}

 private:
  Expr adjust(Gate gate, const Expr& sum, const Expr& cell) const override {
    Expr total = sum;
    if (const std::optional<Input> peephole = peephole_of(layer_, gate)) {
      const Multiplier multiplier = to_multiplier(
          std::ldexp(peephole->scale(), parameters_.cell_power) / parameters_.gate_scale(gate));
      total = add_saturating(sum, rescale(cell * peephole->value, {multiplier}, layer_.rounding()));
    }
    return parameters_.is_normalized() ? normalize(gate, total) : total;
  }

  Expr normalize(Gate gate, const Expr& sum) const {
    const Input weights = parameters_.input(kNormWeights, gate);
    const Multiplier multiplier = to_multiplier(weights.scale());
    return sum.apply(Op::kQuantizedLayerNorm,
                     {weights.value, parameters_.input(kGateBias, gate).value}, DType::kInt16,
                     {{attr::kMultiplier, int64_t{multiplier.fraction}},
                      {attr::kShift, int64_t{31 + kGatePower - multiplier.exponent}},
                      {attr::kLeastVariance,
                       static_cast<int64_t>(std::clamp(10000 * weights.scale(), 1.0F, 1e9F))},
                      {attr::kDoubleRound, layer_.rounding() == Rounding::kDouble}});
  }

  Expr to_hidden(const Expr& product, DType dtype) const override {
    const Multipliers multiplier = {parameters_.multipliers[LstmSpec::kToHidden]};
    const Encoding unprojected = parameters_.unprojected();
    if (!layer_.has_input(kProjectionWeights)) {
      return rescale(product, multiplier, layer_.rounding(), {dtype, unprojected.zero_point()});
    }
    // Before a projection LiteRT negates the zero point.
    const int64_t zero_point = std::min<int64_t>(-unprojected.zero_point(), INT8_MAX);
    const Tensor narrow{.dtype = DType::kInt8, .quantization = {{1}, {zero_point}}};
    const Input rows{Encoding(narrow),
                     as_pixels(rescale(product, multiplier, layer_.rounding(), Encoding(narrow)))};
    const Input weights = layer_.input(kProjectionWeights);
    const Expr sums =
        accumulate({}, rows, as_pixels(weights.value), layer_.optional_value(kProjectionBias));
    const Multiplier projection =
        to_multiplier(weights.scale() * unprojected.scale() / parameters_.hidden.scale());
    const Expr hidden = rescale(sums, {projection}, layer_.rounding(), parameters_.hidden)
                            .reshape({product.dim(0), -1});
    const float bound = std::min<float>(
        std::trunc(layer_.real_option("proj_clip") / layer_.output().scale()), INT8_MAX);
    return bound > 0 ? hidden.clamp(-bound, bound) : hidden;
  }

  const Parameters& parameters_;
  const LayerLowering& layer_;
};

// Weights that are not constants would keep the operator from its kernel.
bool suits_operator(const Parameters& parameters, const ops::LstmConstants& constants) {
  const Input input = parameters.layer.input();
  const auto is_usable = [](const Expr& weights) {
    return weights.data() && weights.dtype() == DType::kInt8 && weights.size() > 0;
  };
  return is_plain_lstm(parameters.layer) && input.value.size() > 0 &&
         input.dtype() == parameters.hidden.dtype() && is_usable(constants.input_weights) &&
         is_usable(constants.recurrent_weights) && constants.bias.data() &&
         parameters.unprojected().zero_point() == parameters.spec().hidden_zp;
}

}  // namespace

LstmResult integer_lstm(const LayerLowering& layer, const LstmState& state) {
  const Parameters parameters(layer);
  const ops::LstmConstants constants = parameters.constants();
  const Expr input = layer.input().value;
  if (!suits_operator(parameters, constants)) {
    return FullCell(parameters, constants).unroll(input, time_axis_of(layer), state);
  }
  layer.check_size({input.dim(0), input.dim(1), constants.bias.size()});  // Of all gates.
  ops::Builder& builder = layer.builder();
  const auto result = [&](DType dtype) { return Expr(builder, builder.result(dtype)); };
  const LstmResult results{result(input.dtype()), {result(input.dtype()), result(DType::kInt16)}};
  builder.add({Op::kQuantizedLstm,
               {input.id(), state.hidden.id(), state.cell.id(), constants.input_weights.id(),
                constants.recurrent_weights.id(), constants.bias.id(), constants.logistic.id(),
                constants.gate_tanh.id(), constants.cell_tanh.id()},
               {results.output.id(), results.state.hidden.id(), results.state.cell.id()},
               parameters.spec().attributes()});
  return results;
}

}  // namespace assay::formats::tflite
