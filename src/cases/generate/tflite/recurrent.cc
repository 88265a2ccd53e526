// SVDF and LSTM, whose state lasts from run to run.
#include <algorithm>
#include <cmath>

#include "cases/generate/tflite/draft.h"
#include "formats/tflite/families/lstm.h"

namespace assay::cases::tflite {
namespace {

using enum DType;
using formats::tflite::Activation;

int features(Draft& d) {
  d.has_state();
  const Shape shape = {d.draws().batch(), d.draws().size("features", 64)};
  return d.input("input", d.any_encoding("input", d.type()), shape);
}

// Weights whose sums over `terms` inputs of this spread come to about `sum`, in real numbers.
int weights_for(Draft& d, const std::string& name, const Shape& shape, double sum,
                const Spread& inputs, double input_scale) {
  if (is_float(d.type())) {
    const double bound =
        sum / (std::max(inputs.largest, 0.5) * std::sqrt(static_cast<double>(shape[1])));
    return d.constant(name, {d.type()}, shape, Domain::within(bound / 2));
  }
  const int weights = d.constant(name, fixed(kInt8, 1), shape, Domain::within(127));
  const double steps = std::max(typical_sum(inputs, d.spread(weights), shape[1]), 1024.0);
  d.tensor(weights).quantization.scales = {
      static_cast<float>(d.scale_near(name, sum / (steps * input_scale) / 2))};
  return weights;
}

// The types are those of the input and the state.
int svdf(Draft& d, int x) {
  const Shape in = d.shape(x);
  const int64_t rank = d.draws().skewed("rank", 4, {4, 3, 1, 1}),
                memory = d.draws().between("memory", 1, 10);
  const int64_t units = d.draws().size("units", 32 * rank), filters = units * rank;
  d.charge_work(8 * in[0] * filters * (in[1] + memory));
  const DType wide = d.type(1);
  const bool is_real = is_float(wide);
  const Encoding state =
      is_real ? Encoding{wide} : fixed(wide, d.scale_near("state", 3.9 / half_range(wide)));
  const int weights =
      weights_for(d, "weights", {filters, in[1]}, 4, d.spread(x), d.encoding(x).scale());
  const double bound = is_real ? 1
                               : std::min(half_range(wide),
                                          std::floor(32000.0 / static_cast<double>(rank * memory)));
  const Encoding of_time =
      is_real ? Encoding{wide} : fixed(wide, d.scale_near("time weights", 0.9 / bound));
  const int time = d.constant("time weights", of_time, {filters, memory}, Domain::within(bound));
  const double unit = state.scale() * of_time.scale();
  const int bias = d.constant("bias", is_real ? Encoding{wide} : fixed(kInt32, unit), {units},
                              Domain::within(std::floor(1 / unit)));
  const Fields options = {{"rank", rank},
                          {"fused_activation_function", is_real ? d.activation() : int64_t{1}}};
  return d.apply({x, weights, time, bias, d.state("state", state, {in[0], filters * memory})},
                 d.fitted(d.type(), 3 * std::sqrt(static_cast<double>(rank))), options);
}

int sequence(Draft& d) {
  d.has_state();
  Shape shape = {d.draws().batch(), d.draws().skewed("time steps", 5, {2, 3, 2, 1, 1}),
                 d.draws().size("features", 128)};
  if (d.draws().flag("batch first|time_major", 3)) std::swap(shape[0], shape[1]);
  return d.input("input", d.any_encoding("input", d.type()), shape);
}

int lstm(Draft& d, int x) {
  namespace slots = formats::tflite;
  constexpr const char* kGates[] = {"input gate's ", "forget gate's ", "cell gate's ",
                                    "output gate's "};
  const Shape in = d.shape(x);
  const bool time_major = d.draws().flag("batch first|time_major"), is_real = is_float(d.type());
  const int64_t batch = in[time_major ? 1 : 0], cells = d.draws().size("cells", 512);
  d.charge_work(32 * in[0] * in[1] * cells * (cells + in[2]));
  const Encoding hidden =
      is_real ? Encoding{d.type()}
              : fixed(d.type(), d.scale_near("hidden", 0.99 / (half_range(d.type()) + 1)),
                      d.zero_point("hidden", d.type()) / 4);
  const Encoding cell = is_real
                            ? hidden
                            : fixed(kInt16, std::ldexp(1, static_cast<int>(d.draws().seldom(
                                                              "cell scale's exponent", -3, 2, 2)) -
                                                              12));
  // TFLite Micro saturates the recurrent part of a sum by itself, and CMSIS-NN does not.
  const double reach = is_real ? 1 : 1.3 * half_range(d.type());
  const Spread worst{reach, 0, reach};

  formats::tflite::OperatorEntry entry{std::string(d.op), std::vector<int>(24, kAbsent)};
  entry.inputs[0] = x;
  for (int gate = 0; gate < 4; ++gate) {
    const std::string name = kGates[gate];
    const int from_input =
        weights_for(d, name + "weights", {cells, in[2]}, 6, d.spread(x), d.encoding(x).scale());
    const int from_hidden =
        weights_for(d, name + "recurrent weights", {cells, cells}, 2, worst, hidden.scale());
    if (!is_real) {
      float& scale = d.tensor(from_hidden).quantization.scales[0];
      while (scale * hidden.scale() * reach * 127 * static_cast<double>(cells) > 7.9) scale /= 2;
    }
    const double unit = d.encoding(x).scale() * d.encoding(from_input).scale();
    const Encoding of_bias = is_real ? hidden : fixed(d.type() == kInt8 ? kInt32 : kInt64, unit);
    entry.inputs[slots::kInputWeights + gate] = from_input;
    entry.inputs[slots::kRecurrentWeights + gate] = from_hidden;
    entry.inputs[slots::kGateBias + gate] =
        d.constant(name + "bias", of_bias, {cells}, Domain::within(std::floor(1 / unit)));
  }
  entry.inputs[slots::kHiddenState] = d.state("hidden", hidden, {batch, cells});
  entry.inputs[slots::kCellState] = d.state("cell", cell, {batch, cells});
  for (int i = 0; i < 5 && !is_real; ++i)
    entry.intermediates.push_back(d.result(i < 4 ? fixed(kInt16, 0x1p-12) : hidden, {0}));
  entry.options = {
      {"fused_activation_function", static_cast<int64_t>(Activation::kTanh)},
      {"cell_clip", static_cast<double>(d.draws().seldom("cell_clip in halves", 0, 20, 2)) / 2},
      {"time_major", int64_t{time_major}}};
  entry.outputs = {d.result(hidden)};
  return d.add(std::move(entry));
}

}  // namespace

std::vector<Sampler> recurrent_samplers() {
  return {{"SVDF", "int8 int8:int16 float32", features, svdf, false, 2},
          {"UNIDIRECTIONAL_SEQUENCE_LSTM", "int8 int16 float32", sequence, lstm, false, 2}};
}

}  // namespace assay::cases::tflite
