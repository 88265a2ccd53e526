#include "fusion/sums.h"

#include "ops/families/rescale.h"

namespace assay::fusion {

std::optional<CentredSum> match_centred_sum(const Cover& cover, int index) {
  const graph::Node& sum = cover.node(index);
  const int widening = cover.fusable_producer(sum.inputs[0], Op::kRescale);
  if (widening == graph::kNone) return std::nullopt;
  const auto spec = ops::constant_rescale(cover.graph(), cover.node(widening));
  if (!spec || spec->scales.size() != 1 || !spec->scales[0].is_one()) return std::nullopt;
  return CentredSum{{{index, widening}, {cover.node(widening).inputs[0]}, sum.outputs},
                    spec->input_zp};
}

std::optional<WeightedSum> match_weighted_sum(const Cover& cover, int index) {
  WeightedSum sum{cover.on_first_input(index)};
  graph::ValueId& input = sum.group.inputs[0];
  const auto absorb = [&](Op op) -> const graph::Node* {
    const int producer = cover.fusable_producer(input, op);
    if (producer == graph::kNone) return nullptr;
    sum.group.nodes.push_back(producer);
    input = cover.node(producer).inputs[0];
    return &cover.node(producer);
  };
  absorb(Op::kReshape);
  const graph::Node* multiply = absorb(Op::kMul);
  if (multiply == nullptr) return std::nullopt;
  const graph::Node* centring = absorb(Op::kSub);
  const graph::Node* cast = absorb(Op::kCast);
  const ops::Operand shift = cover.operand(multiply->inputs[2]);
  sum.weights = multiply->inputs[1];
  if (cast == nullptr || cast->attributes.get(attr::kInputUnsigned) || !shift.known() ||
      shift.integer(0) != 0 || !cover.value(sum.weights).is_constant() ||
      cover.type(sum.weights).dtype != DType::kInt32 ||
      cover.type(input).shape != cover.type(multiply->outputs[0]).shape) {
    return std::nullopt;
  }
  if (centring != nullptr) {
    const ops::Operand zero_point = cover.operand(centring->inputs[1]);
    if (!zero_point.known() || zero_point.size() != 1) return std::nullopt;
    sum.zero_point = zero_point.integer(0);
  }
  return sum;
}

}  // namespace assay::fusion
