#include "ops/families/convolution.h"
#include "ops/operator.h"
#include "passes/rules.h"

namespace assay::passes {

using graph::kNone;
using graph::Node;
using graph::ValueId;

namespace {

using enum ops::ConvolutionInput::Index;

bool are_equal_scalars(const Rewriter& rewriter, ValueId a, ValueId b) {
  return rewriter.is_constant(a) && rewriter.is_constant(b) &&
         rewriter.constant(a).real(0) == rewriter.constant(b).real(0);
}

}  // namespace

ValueId merge_pad_into_convolution(Rewriter& rewriter, const Node& node) {
  if (!ops::has_trait(node.op, ops::kConvolution) || ops::has_trait(node.op, ops::kTransposed))
    return kNone;
  const Node* pad = rewriter.producer(node.inputs[kInput]);
  if (pad == nullptr || pad->op != Op::kPad ||
      !are_equal_scalars(rewriter, pad->inputs[2], node.inputs[kInputZp])) {
    return kNone;
  }
  // Two entries for each axis, of which the first is the batch and the last the channels.
  const std::vector<int64_t> padding = rewriter.integers(pad->inputs[1]);
  if (padding[0] + padding[1] + padding.rbegin()[0] + padding.rbegin()[1] != 0) return kNone;
  std::vector<int64_t> total = node.attributes.get(attr::kPad);
  for (size_t i = 0; i < total.size(); ++i) total[i] += padding[i + 2];

  Node merged = node;
  merged.inputs[kInput] = pad->inputs[0];
  merged.attributes.set(attr::kPad, total);
  return rewriter.copy(merged, merged.inputs);
}

}  // namespace assay::passes
