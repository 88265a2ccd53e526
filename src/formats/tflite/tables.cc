#include "formats/tflite/tables.h"

#include <algorithm>
#include <cmath>

#include "graph/elements.h"

namespace assay::formats::tflite {
namespace {

// 65536 * logistic(i / 24), moved so as to halve the error in the middle of each interval.
std::array<int64_t, 256> logistic_samples() {
  const auto at = [](double i) { return 65536 / (1 + std::exp(-i / 24)); };
  std::array<int64_t, 256> samples{};
  for (int i = 0; i < 255; ++i)
    samples[i] = std::llround(at(i) + (at(i + 0.5) - (at(i) + at(i + 1)) / 2) / 2);
  samples[255] = 65535;
  return samples;
}

// Between those at x / 2^bits, times 2^bits. From the last one on it is `beyond`.
int64_t interpolate_logistic(int64_t x, int bits, int64_t beyond) {
  static const std::array<int64_t, 256> samples = logistic_samples();
  const int64_t index = x >> bits;
  if (index >= 255) return beyond << bits;
  return (samples[index] << bits) + (x - (index << bits)) * (samples[index + 1] - samples[index]);
}

template <class Real>
struct Grid {
  Real scale;
  int64_t zero_point;

  Real at(int64_t value) const { return scale * static_cast<Real>(value - zero_point); }
};

// Each sample is moved so as to halve the error in the middle of its interval.
template <class Real, class Function>
Samples sample(Grid<Real> input, Grid<Real> output, const Function& function) {
  const Real first = input.at(INT16_MIN), last = input.at(INT16_MAX), step = (last - first) / 512;
  const Real to_steps = 65536 / (output.at(INT16_MAX) - output.at(INT16_MIN));
  const auto saturated = [](Real value) {
    return static_cast<int16_t>(std::fmin(std::fmax(value, Real{INT16_MIN}), Real{INT16_MAX}));
  };
  Samples samples{};
  for (int i = 0; i < 512; ++i) {
    const Real x = first + static_cast<Real>(i) * step;
    const Real here = std::round(function(x) * to_steps);
    const Real next = function(first + static_cast<Real>(i + 1) * step) * to_steps;
    const Real error =
        std::round((next + here) / 2) - std::round(function(x + step / 2) * to_steps);
    samples[i] = saturated(std::isnan(error) ? here : here - std::round(error / 2));
  }
  samples[512] = saturated(std::round(function(last) * to_steps));
  return samples;
}

// TFLite holds the slope and the result in 16 bits, so a steep table wraps.
int64_t interpolate(const Samples& samples, int64_t x) {
  const int64_t index = 256 + (x >> 7), slope = wrap(samples[index + 1] - samples[index], 16);
  return wrap(samples[index] + ((slope * (x & 127) + 64) >> 7), 16);
}

template <class Real>
SoftmaxTables softmax_tables_in() {
  const Grid<Real> output{Real{2} / 65535, 0};
  return {sample<Real>({Real{10} / 65535, INT16_MAX}, output, [](Real x) { return std::exp(x); }),
          sample<Real>({Real{1} / 65535, INT16_MIN}, output, [](Real x) { return 1 / (1 + x); })};
}

template <class T>
Expr table_of(ops::Builder& builder, DType dtype, IntegerFunction function) {
  const int64_t lowest = graph::lowest_integer(dtype), highest = graph::highest_integer(dtype);
  std::vector<T> entries(highest - lowest + 1);
  for (int64_t x = lowest; x <= highest; ++x)
    entries[x - lowest] = static_cast<T>(std::clamp(function(x), lowest, highest));
  return ops::constant(builder, dtype, std::move(entries));
}

}  // namespace

Expr make_table(ops::Builder& builder, DType dtype, IntegerFunction function) {
  if (dtype == DType::kInt8) return table_of<int8_t>(builder, dtype, function);
  if (dtype == DType::kInt16) return table_of<int16_t>(builder, dtype, function);
  fail<UnsupportedError>("it does not take {}", name_of(dtype));
}

Expr look_up(const Expr& value, const Expr& table) {
  return value.apply(value.dtype() == DType::kInt8 ? Op::kTable : Op::kWideTable, {table},
                     value.dtype());
}

void tabulate(const LayerLowering& layer, IntegerFunction function) {
  const Input input = layer.input();
  expect_same_type(input, layer.output());
  layer.set_output(look_up(input.value, make_table(layer.builder(), input.dtype(), function)));
}

void tabulate_real(const LayerLowering& layer, RealFunction function) {
  const Grid<float> input{layer.input().scale(), layer.input().zero_point()};
  const Grid<float> output{layer.output().scale(), layer.output().zero_point()};
  if (layer.input().dtype() == DType::kInt16) {
    const Samples samples = sample(input, output, function);
    return tabulate(layer, [&](int64_t x) { return interpolate(samples, x); });
  }
  tabulate(layer, [&](int64_t x) {
    const float steps = function(input.at(x)) * (1 / output.scale);
    return std::llround(std::fmin(std::fmax(steps, -1e6F), 1e6F)) + output.zero_point;
  });
}

void tabulate_in_float64(const LayerLowering& layer, double (*function)(double)) {
  const Grid<double> input{layer.input().scale(), layer.input().zero_point()};
  const Grid<double> output{layer.output().scale(), layer.output().zero_point()};
  tabulate(layer, [&](int64_t x) {
    return std::llround(std::clamp(function(input.at(x)) / output.scale, -1e6, 1e6)) +
           output.zero_point;
  });
}

SoftmaxTables softmax_tables(Oracle oracle) {
  return oracle == Oracle::kTflm ? softmax_tables_in<float>() : softmax_tables_in<double>();
}

int64_t interpolated_logistic(int64_t x) {
  const int64_t upper = interpolate_logistic(std::abs(x), 9, 65534);
  return ((x >= 0 ? upper : (1 << 25) - upper - 1) + (1 << 9)) >> 10;
}

// tanh(x) is 2 * logistic(2x) - 1.
int64_t interpolated_tanh(int64_t x) {
  const int64_t upper = interpolate_logistic(std::abs(x), 8, 65535) - (1 << 23);
  return ((x >= 0 ? upper : -upper - 1) + (1 << 7)) >> 8;
}

}  // namespace assay::formats::tflite
