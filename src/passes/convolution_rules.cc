#include <algorithm>
#include <optional>

#include "ops/expression.h"
#include "ops/families/rescale.h"
#include "passes/rules.h"

namespace assay::passes {

using graph::kNone;
using graph::Node;
using graph::ValueId;

namespace {

enum ConvolutionInput { kInput, kWeight, kBias, kInputZp, kWeightZp };

bool are_equal_scalars(const Rewriter& rewriter, ValueId a, ValueId b) {
  return rewriter.is_constant(a) && rewriter.is_constant(b) &&
         rewriter.constant(a).real(0) == rewriter.constant(b).real(0);
}

// One input of a CONCAT: SLICE, CONV2D and perhaps RESCALE.
struct Group {
  const Node* slice;
  const Node* convolution;
  std::optional<ops::RescaleSpec> rescale;
};

std::optional<Group> match_group(const Rewriter& rewriter, ValueId value) {
  Group group{};
  if (const Node* rescale = rewriter.sole_producer(value, "RESCALE")) {
    group.rescale = ops::constant_rescale(rewriter.graph(), *rescale);
    if (!group.rescale) return std::nullopt;
    value = rescale->inputs[0];
  }
  group.convolution = rewriter.sole_producer(value, "CONV2D");
  if (group.convolution == nullptr) return std::nullopt;
  const std::vector<ValueId>& inputs = group.convolution->inputs;
  group.slice = rewriter.sole_producer(inputs[kInput], "SLICE");
  const DType dtype = rewriter.type(inputs[kInput]).dtype;
  const int64_t channels = rewriter.type(value).shape.back();
  if (group.slice == nullptr || (is_float(dtype) && dtype != DType::kFloat32) ||
      rewriter.type(inputs[kWeight]).dtype != (is_float(dtype) ? dtype : DType::kInt8) ||
      rewriter.type(inputs[kWeight]).block_scaled ||
      rewriter.type(inputs[kBias]).size() != channels || !rewriter.is_constant(inputs[kWeight]) ||
      !rewriter.is_constant(inputs[kBias])) {
    return std::nullopt;
  }
  if (group.rescale) group.rescale->scales.resize(channels, Scale(group.rescale->scales[0]));
  return group;
}

// Whether they differ only in their weights, biases and scales.
bool are_alike(const Rewriter& rewriter, const Group& a, Group b) {
  const Node &first = *a.convolution, &second = *b.convolution;
  for (const char* name : {"pad", "stride", "dilation"}) {
    if (first.attributes.integers(name) != second.attributes.integers(name)) return false;
  }
  if (a.rescale && b.rescale) b.rescale->scales = a.rescale->scales;
  return a.rescale == b.rescale && a.slice->inputs[0] == b.slice->inputs[0] &&
         rewriter.type(first.inputs[kWeight]) == rewriter.type(second.inputs[kWeight]) &&
         are_equal_scalars(rewriter, first.inputs[kInputZp], second.inputs[kInputZp]) &&
         are_equal_scalars(rewriter, first.inputs[kWeightZp], second.inputs[kWeightZp]);
}

// Whether `slice` takes part `index` of `count` of the channels, and all of the other axes.
bool takes_part(const Rewriter& rewriter, const Node& slice, int64_t index, int64_t count) {
  Shape whole = rewriter.type(slice.outputs[0]).shape;
  const Shape start = {0, 0, 0, index * whole.back()};
  whole.back() *= count;
  return rewriter.integers(slice.inputs[1]) == start &&
         rewriter.type(slice.inputs[0]).shape == whole;
}

// The constants one after the other along their first axis.
ValueId stack(Rewriter& rewriter, const std::vector<Group>& groups, ConvolutionInput input) {
  std::vector<ops::Expr> parts;
  parts.reserve(groups.size());
  for (const Group& group : groups) {
    parts.emplace_back(rewriter.builder(), group.convolution->inputs[input]);
  }
  return concatenate(parts, 0).id();
}

}  // namespace

ValueId merge_pad_into_convolution(Rewriter& rewriter, const Node& node) {
  if (node.op != "CONV2D" && node.op != "DEPTHWISE_CONV2D" && node.op != "CONV3D" &&
      node.op != "GROUPED_CONV") {
    return kNone;
  }
  const Node* pad = rewriter.producer(node.inputs[kInput]);
  if (pad == nullptr || pad->op != "PAD" ||
      !are_equal_scalars(rewriter, pad->inputs[2], node.inputs[kInputZp])) {
    return kNone;
  }
  // Two entries for each axis, of which the first is the batch and the last the channels.
  const std::vector<int64_t> padding = rewriter.integers(pad->inputs[1]);
  if (padding[0] + padding[1] + padding.rbegin()[0] + padding.rbegin()[1] != 0) return kNone;
  std::vector<int64_t> total = node.attributes.integers("pad");
  for (size_t i = 0; i < total.size(); ++i) total[i] += padding[i + 2];

  Node merged = node;
  merged.inputs[kInput] = pad->inputs[0];
  merged.attributes.set("pad", total);
  return rewriter.copy(merged, merged.inputs);
}

ValueId regroup_convolutions(Rewriter& rewriter, const Node& node) {
  if (node.op != "CONCAT" || node.attributes.integer("axis") != 3) return kNone;
  const int64_t count = std::ssize(node.inputs);
  std::vector<Group> groups;
  for (const ValueId input : node.inputs) {
    const std::optional<Group> group = match_group(rewriter, input);
    if (!group || !takes_part(rewriter, *group->slice, std::ssize(groups), count)) return kNone;
    groups.push_back(*group);
    if (!are_alike(rewriter, groups[0], *group)) return kNone;
  }

  Node grouped = *groups[0].convolution;
  grouped.op = "GROUPED_CONV";
  grouped.attributes.set("groups", count);
  grouped.inputs[kInput] = groups[0].slice->inputs[0];
  grouped.inputs[kWeight] = stack(rewriter, groups, kWeight);
  grouped.inputs[kBias] = stack(rewriter, groups, kBias);
  const ValueId sums = rewriter.copy(grouped, grouped.inputs);
  if (!groups[0].rescale) return sums;

  ops::RescaleSpec rescale = *groups[0].rescale;
  rescale.scales.clear();
  for (const Group& group : groups) {
    rescale.scales.insert(rescale.scales.end(), group.rescale->scales.begin(),
                          group.rescale->scales.end());
  }
  return rewriter.builder().rescale(sums, rewriter.type(node.outputs[0]).dtype, rescale);
}

}  // namespace assay::passes
