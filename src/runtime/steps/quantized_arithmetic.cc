// Sums and products of int8 tensors, with the RESCALEs around them.
#include "runtime/steps/quantized_arithmetic.h"

#include <algorithm>
#include <numeric>

#include "kernels/add/quantized_multiply.h"
#include "ops/families/rescale.h"
#include "runtime/steps/selectors.h"

namespace assay::runtime {
namespace {

using graph::kNone;
using graph::ValueId;
using kernels::QuantizedAdd;

// Of a RESCALE, or kNone, that has one scale and signed data.
std::optional<ops::RescaleSpec> plain_rescale(const Selection& selection, int node) {
  if (node == kNone) return std::nullopt;
  auto spec = ops::constant_rescale(selection.graph(), selection.node(node));
  const bool plain =
      spec && spec->scales.size() == 1 && !spec->input_unsigned && !spec->output_unsigned;
  return plain ? spec : std::nullopt;
}

// Follows an int32 operand back through RESCALEs and RESHAPEs to an int8 tensor, adding all to
// `step`.
std::optional<QuantizedAdd::Terms> absorb_operand(const Selection& selection, ValueId value,
                                                  Step& step) {
  std::vector<ops::RescaleSpec> chain;
  while (selection.type(value).dtype == DType::kInt32) {
    int node = selection.fusable_producer(value, "RESHAPE");
    if (node == kNone) {
      node = selection.fusable_producer(value, "RESCALE");
      const std::optional<ops::RescaleSpec> spec = plain_rescale(selection, node);
      if (!spec) return std::nullopt;
      chain.push_back(*spec);
    }
    step.nodes.push_back(node);
    value = selection.node(node).inputs[0];
  }
  if (selection.type(value).dtype != DType::kInt8) return std::nullopt;
  step.inputs.push_back(value);

  QuantizedAdd::Terms terms;
  std::iota(terms.begin(), terms.end(), -128);
  for (auto spec = chain.rbegin(); spec != chain.rend(); ++spec) {
    for (int32_t& term : terms) {
      term =
          static_cast<int32_t>(apply_scale(term - spec->input_zp, spec->scales[0], spec->rounding));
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

// Describes `node`, with all that stands between it and int8 tensors, as if it were an ADD.
std::optional<QuantizedAdd> absorb_scaling(const Selection& selection, int node, Step& step) {
  const graph::Node& middle = selection.node(node);
  const int last = selection.fusable_reader(middle.outputs[0], "RESCALE");
  const std::optional<ops::RescaleSpec> spec = plain_rescale(selection, last);
  if (!spec) return std::nullopt;
  step = {{node, last}, {}, selection.node(last).outputs};
  const graph::TensorType& output = selection.type(step.outputs[0]);
  if (output.dtype != DType::kInt8 || output.size() == 0) return std::nullopt;

  QuantizedAdd add{{.count = output.size(),
                    .scale = spec->scales[0],
                    .rounding = spec->rounding,
                    .zero_point = static_cast<int32_t>(spec->output_zp)}};
  for (size_t i = 0; i < add.terms.size(); ++i) {
    const auto terms = absorb_operand(selection, middle.inputs[i], step);
    const auto repetition = repetition_of(selection.type(middle.inputs[i]).shape, output.shape);
    if (!terms || !repetition) return std::nullopt;
    add.terms[i] = *terms;
    add.repetitions[i] = *repetition;
  }
  if (const int clamp = selection.fusable_reader(step.outputs[0], "CLAMP"); clamp != kNone) {
    add.min = static_cast<int8_t>(selection.node(clamp).attributes.real("min_val"));
    add.max = static_cast<int8_t>(selection.node(clamp).attributes.real("max_val"));
    step.nodes.push_back(clamp);
    step.outputs = selection.node(clamp).outputs;
  }
  return add;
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

std::optional<QuantizedAddMatch> match_quantized_add(const Selection& selection, int node) {
  const std::string& op = selection.node(node).op;
  if (op != "ADD" && op != "SUB") return std::nullopt;
  Step step;
  std::optional<QuantizedAdd> add = absorb_scaling(selection, node, step);
  if (!add) return std::nullopt;
  if (op == "SUB") {
    for (int32_t& term : add->terms[1]) term = static_cast<int32_t>(-int64_t{term});
  }
  return QuantizedAddMatch{*add, std::move(step)};
}

std::optional<Step> select_quantized_add(const Selection& selection, int node) {
  std::optional<QuantizedAddMatch> match = match_quantized_add(selection, node);
  if (!match) return std::nullopt;
  match->step.kernel = kernels::make_quantized_add(match->add);
  if (!match->step.kernel) return std::nullopt;
  return std::move(match->step);
}

std::optional<Step> select_quantized_multiply(const Selection& selection, int node) {
  if (selection.node(node).op != "MUL") return std::nullopt;
  const ops::Operand shift = selection.operand(selection.node(node).inputs[2]);
  if (!shift.known() || shift.integer(0) != 0) return std::nullopt;
  Step step;
  const std::optional<QuantizedAdd> parts = absorb_scaling(selection, node, step);
  // With a smaller shift, a scaled product could overflow.
  if (!parts || parts->scale.shift < 17) return std::nullopt;
  const std::optional<int8_t> a = centre_of(parts->terms[0]), b = centre_of(parts->terms[1]);
  if (!a || !b) return std::nullopt;
  step.kernel = kernels::make_quantized_multiply({*parts, {*a, *b}});
  if (!step.kernel) return std::nullopt;
  return step;
}

}  // namespace assay::runtime
