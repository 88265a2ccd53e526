// Rules that move an operator to a type for which it has a kernel.
#include "ops/operator.h"
#include "passes/rules.h"

namespace assay::passes {

using graph::kNone;
using graph::Node;
using graph::ValueId;

namespace {

bool is_narrow(DType dtype) { return dtype == DType::kFloat16 || dtype == DType::kBFloat16; }

}  // namespace

ValueId widen_narrow_floats(Rewriter& rewriter, const Node& node) {
  if (node.inputs.empty() || !is_narrow(rewriter.type(node.inputs[0]).dtype) ||
      !ops::has_trait(node.op, ops::kWidensFloats)) {
    return kNone;
  }
  ops::Builder& builder = rewriter.builder();
  std::vector<ValueId> inputs = node.inputs;
  for (ValueId& input : inputs) {
    if (is_narrow(builder.dtype(input))) input = builder.cast(input, DType::kFloat32);
  }
  graph::Attributes attributes = node.attributes;
  if (attributes.find(attr::kAccType) != nullptr) attributes.set(attr::kAccType, DType::kFloat32);
  const DType result = builder.dtype(node.outputs[0]);
  const ValueId wide =
      builder.add(node.op, inputs, is_float(result) ? DType::kFloat32 : result, attributes);
  return builder.cast(wide, result);
}

ValueId reduce_booleans_as_integers(Rewriter& rewriter, const Node& node) {
  if (node.op != Op::kReduceAny && node.op != Op::kReduceAll) return kNone;
  if (rewriter.type(node.inputs[0]).size() == 0) return kNone;
  ops::Builder& builder = rewriter.builder();
  const ValueId extremum = builder.add(
      node.op == Op::kReduceAny ? Op::kReduceMax : Op::kReduceMin,
      {builder.cast(node.inputs[0], DType::kInt8)}, DType::kInt8,
      {{attr::kAxis, node.attributes.get(attr::kAxis)}, {attr::kNanMode, NanMode::kPropagate}});
  return builder.cast(extremum, DType::kBool);
}

}  // namespace assay::passes
