#include "ops/bounds.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "base/function_ref.h"
#include "ops/accuracy.h"
#include "ops/families/broadcast.h"
#include "ops/families/fft.h"
#include "ops/families/rescale.h"
#include "ops/operator.h"

namespace assay::ops {
namespace {

// A call whose float operands can be replaced before its loop runs.
class Variation {
 public:
  explicit Variation(const Call& call)
      : call_(call),
        inputs_(call.inputs().begin(), call.inputs().end()),
        outputs_(call.outputs().begin(), call.outputs().end()) {}

  void set_input(size_t input, FunctionRef<double(int64_t)> element) {
    const Operand operand = make(inputs_[input]);
    for (int64_t i = 0; i < operand.size(); ++i) operand.set(i, element(i));
    inputs_[input] = operand;
  }

  const Operand& divert_output() { return outputs_[0] = make(outputs_[0]); }

  void run() const { run(operator_of(call_.node().op).run); }
  void run(void (*loop)(const Call&)) const {
    loop({call_.graph(), call_.node(), inputs_, outputs_, &call_.context(), call_.scratch()});
  }

 private:
  Operand make(const Operand& like) {
    types_.push_back({DType::kFloat64, like.shape()});
    return {types_.back(), memory_.emplace_back(like.size()).data()};
  }

  const Call& call_;
  std::vector<Operand> inputs_;
  std::vector<Operand> outputs_;
  std::deque<graph::TensorType> types_;
  std::deque<std::vector<double>> memory_;
};

// Replaces an input with its magnitudes. A subnormal number may be flushed, so it counts as normal.
// Unless `local`, all become the largest, which allows algorithms that mix the input's elements.
void take_magnitudes(Variation& variation, const Call& call, size_t input, bool local = true) {
  const bool has_scales =
      call.attributes().find(attr::kBlockSize) != nullptr && call.input(input).rank() > 1;
  const Operand source =
      has_scales ? call.input(input).scaled_by(call.input(input + 1)) : call.input(input);
  const double least =
      FloatTraits(source.has_scales() ? DType::kFloat32 : source.dtype()).smallest_normal;
  const auto magnitude = [&](int64_t i) { return std::max(std::abs(source.real(i)), least); };
  double largest = 0;
  for (int64_t i = 0; !local && i < source.size(); ++i) {
    if (std::isnan(magnitude(i)) || magnitude(i) > largest) largest = magnitude(i);
  }
  variation.set_input(input, [&](int64_t i) { return local ? magnitude(i) : largest; });
  if (has_scales) variation.set_input(input + 1, [](int64_t) { return 1.0; });
}

bool is_local(const Call& call) {
  return call.attributes().get(attr::kLocalBound) || call.node().op == Op::kConv2dBlockScaled;
}

void bound_products(const Call& call, size_t right) {
  Variation variation(call);
  take_magnitudes(variation, call, 0);
  take_magnitudes(variation, call, right);
  variation.run();
}

// An implementation may multiply the padding too, which gives NaN where a weight is not finite.
// The loop itself finds those outputs, by counting how many such weights each one meets.
void allow_extra_multiplies(const Call& call, size_t weight_input, size_t bias_input) {
  const Operand &weight = call.input(weight_input), &output = call.output();
  const int64_t channels = output.shape().back();
  const bool channels_last = call.node().op == Op::kDepthwiseConv2d;
  const auto is_special = [&](int64_t i) { return std::isfinite(weight.real(i)) ? 0.0 : 1.0; };
  std::vector<double> specials(channels);
  for (int64_t i = 0; i < weight.size(); ++i) {
    specials[channels_last ? i % channels : i / (weight.size() / channels)] += is_special(i);
  }
  if (std::all_of(specials.begin(), specials.end(), [](double n) { return n == 0; })) return;

  Variation counting(call);
  for (size_t input = 0; input < bias_input; ++input) {
    counting.set_input(input, [&](int64_t i) { return input == weight_input ? is_special(i) : 1; });
  }
  counting.set_input(bias_input, [](int64_t) { return 0.0; });
  const Operand& met = counting.divert_output();
  counting.run();
  for (int64_t i = 0; i < output.size(); ++i) {
    if (met.real(i) < specials[i % channels]) output.set(i, std::nan(""));
  }
}

void bound_windows(const Call& call, size_t weight, size_t bias) {
  Variation variation(call);
  take_magnitudes(variation, call, 0, is_local(call));
  take_magnitudes(variation, call, weight);
  take_magnitudes(variation, call, bias);
  variation.run();
  allow_extra_multiplies(call, weight, bias);
}

void map(const Call& call, FunctionRef<double(double)> bound) {
  for (int64_t i = 0; i < call.output().size(); ++i) {
    call.output().set(i, bound(call.input(0).real(i)));
  }
}

void write_scales(const Operand& input, const Operand& output) {
  for (int64_t i = 0; i < output.size(); ++i) output.set(i, input.scale(i));
}

}  // namespace

void bound_convolution(const Call& call) { bound_windows(call, 1, 2); }
void bound_block_scaled_convolution(const Call& call) { bound_windows(call, 2, 4); }
void bound_matrix_product(const Call& call) { bound_products(call, 1); }
void bound_block_scaled_product(const Call& call) { bound_products(call, 2); }

void bound_sum(const Call& call) {
  Variation variation(call);
  take_magnitudes(variation, call, 0);
  variation.run();
}

void bound_gradient(const Call& call) {
  Variation variation(call);
  take_magnitudes(variation, call, 0, is_local(call));
  take_magnitudes(variation, call, 1);
  variation.run();
}

void bound_transform(const Call& call) {
  Variation variation(call);
  for (size_t i = 0; i < call.inputs().size(); ++i) {
    take_magnitudes(variation, call, i, is_local(call));
  }
  variation.run(sum_transform_magnitudes);
}

// The most that a partial product can reach.
void bound_product(const Call& call) {
  Variation variation(call);
  variation.set_input(0, [&](int64_t i) { return std::max(std::abs(call.input(0).real(i)), 1.0); });
  variation.run();
}

// These give the part of calcAbsErrorBound's arguments that depends on the input.
void bound_exp(const Call& call) {
  map(call, [](double x) { return 2 * std::abs(x); });
}
void bound_log(const Call& call) {
  map(call, [](double) { return 5.0; });
}
void bound_sigmoid(const Call& call) {
  map(call, [](double x) { return 2 * (1 + std::abs(x)); });
}
void bound_tanh(const Call& call) {
  map(call, [](double x) { return 8 * std::abs(x); });
}
void bound_sin(const Call& call) {
  map(call, [](double x) { return x; });
}
void bound_cos(const Call& call) {
  map(call, [](double x) { return 1 + std::abs(x); });
}

// The whole error of exp(y * log(x)).
void bound_pow(const Call& call) {
  const Operand &bases = call.input(0), &exponents = call.input(1), &output = call.output();
  const FloatTraits traits(output.dtype());
  const double least = output.dtype() == DType::kFloat32 ? 3 : 1;
  for (int64_t i = 0; i < output.size(); ++i) {
    const double x = bases.real(broadcast_offset(output, bases, i));
    const double y = exponents.real(broadcast_offset(output, exponents, i));
    const double power = std::pow(x, y), product = y * std::log(x);
    const double of_product = traits.absolute_error(product, 5.5, std::abs(0.55 * y));
    const double of_exp = traits.absolute_error(power, least + 2 * std::abs(product + of_product));
    output.set(i, x == 0 || y == 0 ? 0 : power * std::expm1(of_product) + of_exp);
  }
}

void bound_cast(const Call& call) {
  if (!call.input(0).has_scales()) return operator_of(call.node().op).run(call);
  write_scales(call.input(0), call.output());
}

void bound_cast_from_blocks(const Call& call) {
  write_scales(call.input(0).scaled_by(call.input(1)), call.output());
}

void run_reference(const Call& call, Floats floats) {
  const graph::Node& node = call.node();
  if (floats != Floats::kRounded && node.op == Op::kRescale &&
      node.attributes.get(attr::kRoundingMode) == RoundingMode::kInexactRound) {
    return run_inexact_rescale(call,
                               floats == Floats::kBounds ? Extreme::kHighest : Extreme::kLowest);
  }
  const Operator& op = operator_of(node.op);
  const bool bounds_error =
      floats == Floats::kBounds && op.error_bound != nullptr && call.output().is_float();
  (bounds_error ? op.error_bound : op.run)(call);
}

}  // namespace assay::ops
