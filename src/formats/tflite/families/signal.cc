// TFLite Micro's signal operators that work on one frame of sound. streaming.cc has the others.
#include <bit>

#include "formats/tflite/builtins.h"
#include "formats/tflite/scope.h"

namespace assay::formats::tflite {
namespace {

// Sets the layer's outputs to those of one node, and returns the last.
Expr add_node(LayerLowering& layer, Op op, const std::vector<Expr>& inputs,
              graph::Attributes attributes, size_t outputs = 1) {
  ops::Builder& builder = layer.builder();
  graph::Node node{.op = op, .attributes = std::move(attributes)};
  for (const Expr& input : inputs) node.inputs.push_back(input.id());
  for (size_t i = 0; i < outputs; ++i)
    node.outputs.push_back(builder.result(layer.output(i).dtype()));
  builder.add(node);
  for (size_t i = 0; i < outputs; ++i) layer.set_output({builder, node.outputs[i]}, i);
  return {builder, node.outputs.back()};
}

void lower_window(LayerLowering& layer) {
  const Expr input = layer.input().value, weights = layer.input(1).value;
  const int64_t shift = layer.option("shift");
  expect(shift >= 0 && shift < 32, "its shift must be 0 to 31, but is {}", shift);
  expect(weights.size() > 0, "its window must not be empty");
  const Expr products = input.reshape({-1, weights.size()}) * weights.reshape({1, weights.size()});
  const Expr shifted = binary(Op::kArithmeticRightShift, products,
                              products.like(static_cast<double>(shift)), {{attr::kRound, false}});
  layer.set_output(shifted.clamp(INT16_MIN, INT16_MAX).cast(DType::kInt16).reshape(input.shape()));
}

void lower_auto_scale(LayerLowering& layer) {
  add_node(layer, Op::kAutoScale, layer.input_values(), {}, 2);
}

void lower_fft(LayerLowering& layer) {
  expect_rank(layer.input(), 1, graph::kMaxRank);
  const Expr input = layer.input().value;
  const bool is_inverse = layer.op().name == "SignalIrfft";
  const int64_t length = layer.option("fft_length"), taken = length + (is_inverse ? 2 : 0);
  if (length < 4 || !std::has_single_bit(static_cast<uint64_t>(length)))
    fail<UnsupportedError>("its length is {}, and no power of two from 4 up", length);
  const int64_t given = input.dim(-1);
  expect(given > 0 && (is_inverse ? given == taken : given <= taken),
         "its rows have {} values, which do not suit a length of {}", given, length);
  layer.check_size({input.size() / given, length});
  const Expr rows = input.reshape({-1, given}).pad(1, 0, taken - given, 0);
  const Expr result =
      rows.apply(Op::kStepwiseFft, {}, rows.dtype(), {{attr::kInverse, is_inverse}});
  Shape shape = input.shape();
  shape.back() = result.dim(1);
  layer.set_output(result.reshape(shape));
}

// The oracle leaves the frequencies outside the range as it finds them. Here they are 0.
void lower_energy(LayerLowering& layer) {
  const Expr spectrum = layer.input().value.reshape({-1, 2});
  const int64_t start = layer.option("start_index"), end = layer.option("end_index");
  const int64_t size = graph::element_count(layer.output().tensor().shape);
  expect(start >= 0 && start < end && end <= std::min(size, spectrum.dim(0)),
         "its frequencies, {} to {}, must lie inside its tensors", start, end);
  layer.check_size({size});
  const Expr parts = spectrum.slice(0, start, end - start);
  const Expr squares = (parts * parts).cast(DType::kInt64);
  const Expr sums = (squares.slice(1, 0, 1) + squares.slice(1, 1, 1)).cast(DType::kInt32);
  layer.set_output(sums.reshape({-1}).pad(0, start, size - end, 0));
}

void lower_filter_bank(LayerLowering& layer) {
  add_node(layer, Op::kFilterBank, layer.input_values(),
           {{attr::kOutputSize, attr::List{layer.option("num_channels")}}});
}

void lower_square_root(LayerLowering& layer) {
  add_node(layer, Op::kRoundedRoot, layer.input_values(), {});
}

void lower_filter_bank_log(LayerLowering& layer) {
  add_node(layer, Op::kFixedLog, layer.input_values(),
           {{attr::kMultiplier, layer.option("output_scale")},
            {attr::kShift, layer.option("input_correction_bits")}});
}

void lower_spectral_subtraction(LayerLowering& layer) {
  const Expr signal = layer.input().value;
  expect(layer.option("num_channels") == signal.size(), "it has {} channels, but {} inputs",
         layer.option("num_channels"), signal.size());
  attr::List factors;
  for (const char* name : {"smoothing", "one_minus_smoothing", "alternate_smoothing",
                           "alternate_one_minus_smoothing", "min_signal_remaining"}) {
    factors.push_back(layer.option(name));
  }
  const attr::List shifts = {layer.option("smoothing_bits"),
                             layer.option("spectral_subtraction_bits")};
  Scope& scope = layer.scope();
  const int noise =
      scope.own_variable(layer.output_index(0), "noise", signal.dtype(), signal.shape());
  scope.write_variable(noise,
                       add_node(layer, Op::kSubtractNoise, {signal, scope.read_variable(noise)},
                                {{attr::kMultipliers, factors},
                                 {attr::kShifts, shifts},
                                 {attr::kClampsNoise, layer.option("clamping") != 0}},
                                2));
}

void lower_gain_control(LayerLowering& layer) {
  add_node(layer, Op::kGainControl, layer.input_values(),
           {{attr::kShift, layer.option("snr_shift")}});
}

}  // namespace

std::vector<Builtin> signal_builtins() {
  return {{"SignalWindow", lower_window, "", kAllTypes},
          {"SignalFftAutoScale", lower_auto_scale, "", kAllTypes},
          {"SignalRfft", lower_fft, "", kAllTypes},
          {"SignalIrfft", lower_fft, "", kAllTypes},
          {"SignalEnergy", lower_energy, "", kAllTypes},
          {"SignalFilterBank", lower_filter_bank, "", kAllTypes},
          {"SignalFilterBankSquareRoot", lower_square_root, "", kAllTypes},
          {"SignalFilterBankSpectralSubtraction", lower_spectral_subtraction, "", kAllTypes},
          {"SignalPCAN", lower_gain_control, "", kAllTypes},
          {"SignalFilterBankLog", lower_filter_bank_log, "", kAllTypes}};
}

}  // namespace assay::formats::tflite
