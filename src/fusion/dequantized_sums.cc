#include "fusion/dequantized_sums.h"

#include <algorithm>

namespace assay::fusion {
namespace {

using graph::kNone;
using graph::ValueId;

bool is_for_channels(const Cover& cover, ValueId value, const Shape& sums) {
  const graph::TensorType& type = cover.type(value);
  return cover.value(value).is_constant() &&
         (type.size() == 1 || (type.size() == sums.back() && type.shape.back() == sums.back()));
}

// Whether it has the first axes of the sums, but not their channels.
bool is_for_rows(const Cover& cover, ValueId value, const Shape& sums) {
  const Shape& shape = cover.type(value).shape;
  if (shape.size() != sums.size()) return false;
  return std::all_of(std::mismatch(shape.begin(), shape.end() - 1, sums.begin()).first, shape.end(),
                     [](int64_t extent) { return extent == 1; });
}

bool take_scales(const Cover& cover, ValueId real, DequantizedSums& found) {
  const int first = cover.fusable_reader(real, Op::kMul);
  if (first == kNone || cover.node(first).inputs[0] != real) return false;
  const ValueId factor = cover.node(first).inputs[1], product = cover.node(first).outputs[0];
  const int joint = cover.fusable_producer(factor, Op::kMul);
  found.joins_scales = joint != kNone;
  const int other = found.joins_scales ? joint : cover.fusable_reader(product, Op::kMul);
  if (other == kNone || (!found.joins_scales && cover.node(other).inputs[0] != product))
    return false;
  found.weight_scales = found.joins_scales ? cover.node(joint).inputs[0] : factor;
  const ValueId scales = cover.node(other).inputs[1];
  found.group.inputs.push_back(scales);
  found.group.extend({{first, other}, found.joins_scales ? product : cover.node(other).outputs[0]});
  const Shape& shape = cover.type(real).shape;
  return is_for_channels(cover, found.weight_scales, shape) && is_for_rows(cover, scales, shape);
}

void take_zero_points(const Cover& cover, DequantizedSums& found) {
  std::vector<ValueId>& inputs = found.group.inputs;
  const int difference = cover.fusable_producer(inputs[0], Op::kSub);
  if (difference == kNone) return;
  const std::vector<ValueId>& terms = cover.node(difference).inputs;
  const int product = cover.fusable_producer(terms[1], Op::kMul);
  if (product == kNone) return;
  const std::vector<ValueId>& factors = cover.node(product).inputs;
  const ops::Operand shift = cover.operand(factors[2]);
  if (!shift.known() || shift.integer(0) != 0 || cover.type(terms[0]) != cover.type(inputs[0]) ||
      cover.type(factors[0]).dtype != DType::kInt32 ||
      cover.type(factors[0]).shape != cover.type(inputs[1]).shape ||
      !is_for_channels(cover, factors[1], cover.type(inputs[0]).shape)) {
    return;
  }
  found.group.nodes.insert(found.group.nodes.end(), {difference, product});
  found.filter_sums = factors[1];
  inputs[0] = terms[0];
  inputs.push_back(factors[0]);
}

void take_bias(const Cover& cover, DequantizedSums& found) {
  const std::optional<Stage> add =
      match_reader(cover, found.group.outputs[0], Op::kAdd, Reshapes::kPass);
  if (!add) return;
  const std::vector<ValueId>& terms = cover.node(add->nodes.back()).inputs;
  const Shape &shape = cover.type(terms[0]).shape, &sums = cover.type(found.group.inputs[0]).shape;
  if (shape.empty() || shape.back() != sums.back() || !is_for_channels(cover, terms[1], sums))
    return;
  found.bias = terms[1];
  found.group.extend(*add);
}

}  // namespace

std::optional<DequantizedSums> match_dequantized_sums(const Cover& cover, int index) {
  const graph::Node& cast = cover.node(index);
  if (cast.op != Op::kCast || cast.attributes.get(attr::kInputUnsigned)) return std::nullopt;
  const graph::TensorType& sums = cover.type(cast.inputs[0]);
  if (sums.dtype != DType::kInt32 || cover.type(cast.outputs[0]).dtype != DType::kFloat32 ||
      sums.rank() == 0 || sums.size() == 0) {
    return std::nullopt;
  }
  DequantizedSums found{cover.alone(index)};
  if (!take_scales(cover, cast.outputs[0], found)) return std::nullopt;
  take_zero_points(cover, found);
  take_bias(cover, found);
  if (const auto clamp = match_clamp(cover, found.group.outputs[0], Reshapes::kPass)) {
    found.bounds = clamp->bounds;
    found.group.extend(*clamp);
  }
  return found;
}

}  // namespace assay::fusion
