// Rules that move an operator to a type for which it has a kernel.
#include <algorithm>
#include <array>

#include "passes/rules.h"

namespace assay::passes {

using graph::kNone;
using graph::Node;
using graph::ValueId;

namespace {

// The other kernels convert as they load.
constexpr std::array<std::string_view, 7> kComputedInFloat32 = {
    "AVG_POOL2D", "MAX_POOL2D", "REDUCE_SUM", "REDUCE_MAX", "REDUCE_MIN", "ARGMAX", "RESIZE"};

bool is_narrow(DType dtype) { return dtype == DType::kFloat16 || dtype == DType::kBFloat16; }

}  // namespace

ValueId widen_narrow_floats(Rewriter& rewriter, const Node& node) {
  if (node.inputs.empty() || !is_narrow(rewriter.type(node.inputs[0]).dtype) ||
      std::ranges::count(kComputedInFloat32, node.op) == 0) {
    return kNone;
  }
  ops::Builder& builder = rewriter.builder();
  std::vector<ValueId> inputs = node.inputs;
  for (ValueId& input : inputs) {
    if (is_narrow(builder.dtype(input))) input = builder.cast(input, DType::kFloat32);
  }
  graph::Attributes attributes = node.attributes;
  if (attributes.find("acc_type") != nullptr) attributes.set("acc_type", DType::kFloat32);
  const DType result = builder.dtype(node.outputs[0]);
  const ValueId wide =
      builder.add(node.op, inputs, is_float(result) ? DType::kFloat32 : result, attributes);
  return builder.cast(wide, result);
}

ValueId reduce_booleans_as_integers(Rewriter& rewriter, const Node& node) {
  if (node.op != "REDUCE_ANY" && node.op != "REDUCE_ALL") return kNone;
  if (rewriter.type(node.inputs[0]).size() == 0) return kNone;
  ops::Builder& builder = rewriter.builder();
  const ValueId extremum =
      builder.add(node.op == "REDUCE_ANY" ? "REDUCE_MAX" : "REDUCE_MIN",
                  {builder.cast(node.inputs[0], DType::kInt8)}, DType::kInt8,
                  {{"axis", node.attributes.integer("axis")}, {"nan_mode", "PROPAGATE"}});
  return builder.cast(extremum, DType::kBool);
}

}  // namespace assay::passes
