#include "fusion/quantized_arithmetic.h"

#include <utility>

namespace assay::fusion {
namespace {

using graph::kNone;
using graph::ValueId;

bool is_plain(const ops::RescaleSpec& spec) {
  return spec.scales.size() == 1 && !spec.input_unsigned && !spec.output_unsigned;
}

// Follows an int32 operand back through RESCALEs and RESHAPEs to an int8 tensor, adding all to
// `group`.
std::optional<QuantizedArithmetic::Term> match_term(const Cover& cover, ValueId value,
                                                    Group& group) {
  QuantizedArithmetic::Term term{.shape = cover.type(value).shape};
  while (cover.type(value).dtype == DType::kInt32) {
    int node = cover.fusable_producer(value, Op::kReshape);
    if (node == kNone) {
      node = cover.fusable_producer(value, Op::kRescale);
      if (node == kNone) return std::nullopt;
      const auto spec = ops::constant_rescale(cover.graph(), cover.node(node));
      if (!spec || !is_plain(*spec)) return std::nullopt;
      term.rescales.insert(term.rescales.begin(), *spec);
    }
    group.nodes.push_back(node);
    value = cover.node(node).inputs[0];
  }
  if (cover.type(value).dtype != DType::kInt8) return std::nullopt;
  group.inputs.push_back(value);
  return term;
}

bool is_unshifted_product(const Cover& cover, const graph::Node& node) {
  if (node.op != Op::kMul) return false;
  const ops::Operand shift = cover.operand(node.inputs[2]);
  return shift.known() && shift.integer(0) == 0;
}

}  // namespace

std::optional<QuantizedArithmetic> match_quantized_arithmetic(const Cover& cover, int index) {
  const graph::Node& node = cover.node(index);
  if (node.op != Op::kAdd && node.op != Op::kSub && !is_unshifted_product(cover, node))
    return std::nullopt;
  const std::optional<RescaleStage> last = match_rescale(cover, node.outputs[0]);
  if (!last || !is_plain(last->spec) || last->dtype != DType::kInt8) return std::nullopt;

  QuantizedArithmetic match{.group = {{index}}, .op = node.op, .result = last->spec};
  match.group.extend(*last);
  for (size_t i = 0; i < match.terms.size(); ++i) {
    auto term = match_term(cover, node.inputs[i], match.group);
    if (!term) return std::nullopt;
    match.terms[i] = std::move(*term);
  }
  if (const std::optional<ClampStage> clamp = match_clamp(cover, last->output)) {
    match.bounds = clamp->bounds;
    match.group.extend(*clamp);
  }
  return match;
}

}  // namespace assay::fusion
