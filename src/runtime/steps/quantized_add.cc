#include "kernels/add/quantized_add.h"

#include <numeric>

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

// Follows an int32 operand back through RESCALEs to an int8 tensor, adding all to `step`.
std::optional<QuantizedAdd::Terms> absorb_operand(const Selection& selection, ValueId value,
                                                  Step& step) {
  std::vector<ops::RescaleSpec> chain;
  while (selection.type(value).dtype == DType::kInt32) {
    const int node = selection.fusable_producer(value, "RESCALE");
    const std::optional<ops::RescaleSpec> spec = plain_rescale(selection, node);
    if (!spec) return std::nullopt;
    chain.push_back(*spec);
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

}  // namespace

std::optional<Step> select_quantized_add(const Selection& selection, int node) {
  const graph::Node& sum = selection.node(node);
  if (sum.op != "ADD" && sum.op != "SUB") return std::nullopt;
  const int last = selection.fusable_reader(sum.outputs[0], "RESCALE");
  const std::optional<ops::RescaleSpec> spec = plain_rescale(selection, last);
  if (!spec || selection.type(sum.inputs[0]) != selection.type(sum.inputs[1])) return std::nullopt;
  Step step{{node, last}, {}, selection.node(last).outputs};
  if (selection.type(step.outputs[0]).dtype != DType::kInt8) return std::nullopt;

  QuantizedAdd add{.count = selection.type(sum.outputs[0]).size(),
                   .scale = spec->scales[0],
                   .rounding = spec->rounding,
                   .zero_point = static_cast<int32_t>(spec->output_zp)};
  for (size_t i = 0; i < add.terms.size(); ++i) {
    const std::optional<QuantizedAdd::Terms> terms = absorb_operand(selection, sum.inputs[i], step);
    if (!terms) return std::nullopt;
    add.terms[i] = *terms;
  }
  if (sum.op == "SUB") {
    for (int32_t& term : add.terms[1]) term = static_cast<int32_t>(-int64_t{term});
  }
  if (const int clamp = selection.fusable_reader(step.outputs[0], "CLAMP"); clamp != kNone) {
    add.min = static_cast<int8_t>(selection.node(clamp).attributes.real("min_val"));
    add.max = static_cast<int8_t>(selection.node(clamp).attributes.real("max_val"));
    step.nodes.push_back(clamp);
    step.outputs = selection.node(clamp).outputs;
  }
  step.kernel = kernels::make_quantized_add(add);
  if (!step.kernel) return std::nullopt;
  return step;
}

}  // namespace assay::runtime
