// Sums and products of int8 tensors, with the RESCALEs around them.
#include "backends/cpu/steps/quantized_arithmetic.h"

#include <algorithm>
#include <numeric>

#include "backends/cpu/steps/selectors.h"
#include "kernels/add/quantized_multiply.h"

namespace assay::cpu {
namespace {

using kernels::QuantizedAdd;

// What each value of the int8 tensor becomes.
QuantizedAdd::Terms tabulate(const fusion::QuantizedArithmetic::Term& source) {
  QuantizedAdd::Terms terms;
  std::iota(terms.begin(), terms.end(), -128);
  for (const ops::RescaleSpec& spec : source.rescales) {
    for (int32_t& term : terms) {
      term = static_cast<int32_t>(apply_scale(term - spec.input_zp, spec.scales[0], spec.rounding));
    }
  }
  return terms;
}

// Empty unless the axes along which `operand` is broadcast adjoin.
std::optional<kernels::Repetition> repetition_of(const Shape& operand, const Shape& output) {
  kernels::Repetition repetition;
  bool is_past = false;
  for (size_t axis = output.size(); axis-- > 0;) {
    if (operand[axis] != output[axis]) {
      if (is_past) return std::nullopt;
      repetition.times *= output[axis];
    } else if (repetition.times == 1) {
      repetition.length *= output[axis];
    } else {
      is_past |= output[axis] > 1;
    }
  }
  return repetition;
}

// The int8 that `terms` takes off its input, if that is all it does.
std::optional<int8_t> centre_of(const QuantizedAdd::Terms& terms) {
  const auto is_gap = [](int64_t a, int64_t b) { return b != a + 1; };
  if (terms.front() > 0 || terms.back() < 0 ||
      std::ranges::adjacent_find(terms, is_gap) != terms.end()) {
    return std::nullopt;
  }
  return static_cast<int8_t>(-terms[128]);
}

}  // namespace

std::optional<QuantizedAdd> as_quantized_add(const Selection& selection,
                                             const fusion::QuantizedArithmetic& match) {
  const graph::TensorType& output = selection.type(match.group.outputs[0]);
  if (output.size() == 0) return std::nullopt;
  QuantizedAdd add{{.count = output.size(),
                    .scale = match.result.scales[0],
                    .rounding = match.result.rounding,
                    .zero_point = static_cast<int32_t>(match.result.output_zp),
                    .min = static_cast<int8_t>(match.bounds.min),
                    .max = static_cast<int8_t>(match.bounds.max)}};
  for (size_t i = 0; i < add.terms.size(); ++i) {
    const auto repetition = repetition_of(match.terms[i].shape, output.shape);
    if (!repetition) return std::nullopt;
    add.terms[i] = tabulate(match.terms[i]);
    add.repetitions[i] = *repetition;
  }
  if (match.op == Op::kSub) {
    for (int32_t& term : add.terms[1]) term = static_cast<int32_t>(-int64_t{term});
  }
  return add;
}

std::optional<Step> select_quantized_arithmetic(const Selection& selection, int node) {
  const auto match = fusion::match_quantized_arithmetic(selection, node);
  const std::optional<QuantizedAdd> parts =
      match ? as_quantized_add(selection, *match) : std::nullopt;
  if (!parts) return std::nullopt;
  if (match->op != Op::kMul) return step_of(match->group, kernels::make_quantized_add(*parts));
  const std::optional<int8_t> a = centre_of(parts->terms[0]), b = centre_of(parts->terms[1]);
  // With a smaller shift, a scaled product could overflow.
  if (!a || !b || parts->scale.shift < 17) return std::nullopt;
  return step_of(match->group, kernels::make_quantized_multiply({*parts, {*a, *b}}));
}

}  // namespace assay::cpu
