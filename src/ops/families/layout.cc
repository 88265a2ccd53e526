#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "base/sizes.h"
#include "ops/families.h"
#include "ops/families/blocks.h"

namespace assay::ops {
namespace {

using graph::element_count;
using graph::kBlockSize;
using graph::kMaxRank;

using Index = std::array<int64_t, kMaxRank>;

// Fills the output from input 0: `source(index, axis)` is the input's coordinate on `axis` for the
// output at `index`. Where that lies outside the input, the output is `padding`.
template <class Source>
void rearrange(const Call& call, const Source& source, const Operand* padding = nullptr) {
  const Operand &input = call.input(0), &output = call.output();
  Index index{};
  for (int64_t offset = 0; offset < output.size(); ++offset) {
    int64_t from = 0;
    bool inside = true;
    for (int axis = 0; axis < input.rank(); ++axis) {
      const int64_t coordinate = source(index, axis);
      inside = inside && coordinate >= 0 && coordinate < input.dim(axis);
      from = from * input.dim(axis) + coordinate;
    }
    if (inside) {
      output.copy(offset, input, from);
    } else if (padding != nullptr) {
      output.copy(offset, *padding, 0);
    }
    for (int axis = output.rank() - 1; axis >= 0 && ++index[axis] == output.dim(axis); --axis) {
      index[axis] = 0;
    }
  }
}

void check_constant(Check& check) {
  const graph::Value& value = check.graph().values[check.node().outputs[0]];
  if (!value.is_constant()) check.error_if(true, "{} must hold its values", describe(value));
}

void check_identity(Check& check) { check.infer(check.input(0).shape()); }

void run_copy(const Call& call) {
  for (size_t i = 0; i < call.outputs().size(); ++i) call.output(i).assign(call.input(i));
}

// Arm's tools and MLIR let one entry be -1, for whatever remains.
Shape reshaped(const Check& check) {
  const std::span<const int64_t> entries = check.shape_operand(check.inputs().size() - 1);
  const int64_t size = check.input(0).size();
  Shape shape(entries.begin(), entries.end());
  const auto open = std::find(shape.begin(), shape.end(), kUnknownDimension);
  if (open != shape.end()) *open = 1;
  check.error_if(std::any_of(shape.begin(), shape.end(), [](int64_t n) { return n < 0; }),
                 "the new shape may have one -1 and no other negative entry, but is {}", entries);
  if (open != shape.end() && element_count(shape) > 0) *open = size / element_count(shape);
  check.error_if(element_count(shape) != size,
                 "the new shape must have the input's {} elements, but is {}", size, entries);
  return shape;
}

void check_reshape(Check& check) { check.infer(reshaped(check)); }

void check_reshape_block_scaled(Check& check) {
  infer_values_and_scales(check, reshaped(check), check.inputs().size() == 3);
}

void check_concat(Check& check) {
  check.error_if(check.inputs().empty(), "there must be at least one input");
  const int axis = check.axis();
  Shape shape = check.input(0).shape();
  shape[axis] = kUnknownDimension;
  int64_t total = 0;
  for (size_t i = 0; i < check.inputs().size(); ++i) {
    check.expect_shape(i, shape);
    total = checked_add(total, check.input(i).dim(axis));
  }
  shape[axis] = total;
  check.infer(shape);
}

void run_concat(const Call& call) {
  const int64_t axis = call.attributes().get(attr::kAxis);
  const Operand& output = call.output();
  for (int64_t row = 0, offset = 0; offset < output.size(); ++row) {
    for (const Operand& input : call.inputs()) {
      const int64_t run = element_count(std::span(input.shape()).subspan(axis));
      output.copy(offset, input, row * run, run);
      offset += run;
    }
  }
}

void check_pad(Check& check) {
  check.expect_rank(0, 1, kMaxRank);
  check.expect_shape(2, {1});
  Shape shape = check.input(0).shape();
  const std::span<const int64_t> padding = check.shape_operand(1, 2 * std::ssize(shape));
  for (size_t i = 0; i < padding.size(); ++i) {
    check.error_if(padding[i] < 0, "padding must not be negative, but is {}", padding);
    shape[i / 2] = checked_add(shape[i / 2], padding[i]);
  }
  check.infer(shape);
}

void run_pad(const Call& call) {
  const std::span<const int64_t> padding = call.input(1).as<const int64_t>();
  rearrange(
      call, [&](const Index& index, int axis) { return index[axis] - padding[2 * axis]; },
      &call.input(2));
}

void check_reverse(Check& check) {
  check.axis();
  check_identity(check);
}

void run_reverse(const Call& call) {
  const int64_t reversed = call.attributes().get(attr::kAxis);
  rearrange(call, [&](const Index& index, int axis) {
    return axis == reversed ? call.output().dim(axis) - 1 - index[axis] : index[axis];
  });
}

void check_slice(Check& check) {
  check.expect_rank(0, 1, kMaxRank);
  const Operand& input = check.input(0);
  const std::span<const int64_t> start = check.shape_operand(1, input.rank());
  const std::span<const int64_t> entries = check.shape_operand(2, input.rank());
  Shape size(entries.begin(), entries.end());
  const int64_t smallest = check.graph().tosa_rules ? 1 : 0;
  for (int axis = 0; axis < input.rank(); ++axis) {
    check.error_if(start[axis] < 0, "start must not be negative, but is {}", start);
    if (size[axis] == -1 && check.attributes().get(attr::kToEnd))
      size[axis] = input.dim(axis) - start[axis];
    check.error_if(size[axis] < smallest, "size must be positive, but is {}", size);
    check.error_if(size[axis] > input.dim(axis) - start[axis],
                   "start plus size must lie within the input, {}, but they are {} and {}",
                   input.shape(), start, size);
  }
  check.error_if(input.type().block_scaled && start.back() % kBlockSize != 0,
                 "start must lie on a block's boundary, but is {}", start);
  check.infer(size);
}

void run_slice(const Call& call) {
  const std::span<const int64_t> start = call.input(1).as<const int64_t>();
  rearrange(call, [&](const Index& index, int axis) { return index[axis] + start[axis]; });
}

void check_tile(Check& check) {
  check.expect_rank(0, 1, kMaxRank);
  Shape shape = check.input(0).shape();
  const std::span<const int64_t> multiples = check.shape_operand(1, std::ssize(shape));
  for (size_t i = 0; i < shape.size(); ++i) shape[i] = checked_multiply(shape[i], multiples[i]);
  check.infer(shape);
}

void run_tile(const Call& call) {
  rearrange(call,
            [&](const Index& index, int axis) { return index[axis] % call.input(0).dim(axis); });
}

void check_transpose(Check& check) {
  check.expect_rank(0, 1, kMaxRank);
  const Operand& input = check.input(0);
  const std::vector<int64_t>& perms = check.list(attr::kPerms, input.rank());
  Shape shape(input.rank());
  std::iota(shape.begin(), shape.end(), 0);
  check.error_if(!std::is_permutation(perms.begin(), perms.end(), shape.begin()),
                 "perms must name each axis once, but is {}", perms);
  check.error_if(input.type().block_scaled && perms.back() != input.rank() - 1,
                 "the last axis of a block-scaled tensor must stay last, but perms is {}", perms);
  for (size_t axis = 0; axis < shape.size(); ++axis) shape[axis] = input.dim(perms[axis]);
  check.infer(shape);
}

void run_transpose(const Call& call) {
  const std::vector<int64_t>& perms = call.attributes().get(attr::kPerms);
  Index output_axis{};
  for (int64_t axis = 0; axis < std::ssize(perms); ++axis) output_axis[perms[axis]] = axis;
  rearrange(call, [&](const Index& index, int axis) { return index[output_axis[axis]]; });
}

Interval range_of_concat(Bounding& node) {
  Interval all = node.of(0);
  for (size_t input = 1; input < node.inputs().size(); ++input) all = hull(all, node.of(input));
  return all;
}

Interval range_of_pad(Bounding& node) { return hull(node.of(0), node.of(2)); }

}  // namespace

std::vector<Operator> layout_operators() {
  const TypeRule integers = {"int8|int16|int32", "PRO-INT"};
  const std::vector<TypeRule> movable = {integers, {"bool|int64|float8|float|scaled"}};
  // Upgraded and lowered operators need these two to move accumulators too.
  const std::vector<TypeRule> any = {integers, movable.back(), {"int4|int48", kExtra}};
  return {
      {Op::kConst,
       "-> output: T",
       {{"bool|int4|int8|int16|int32|int48|int64|float|mx|float8_e8m0fnu|scaled"}},
       check_constant,
       nullptr,
       {.traits = kNeverRounds}},
      {Op::kConstShape, "-> output: shape", {}, check_constant, nullptr},
      {Op::kIdentity,
       "input1: T -> output: T",
       {{"bool|int4|int8|int16|int32|int48|int64|float8|float|scaled"}},
       check_identity,
       run_copy,
       {.traits = kKeepsBytes | kNeverRounds, .range = as_first_input}},
      {Op::kConcat,
       "input1...: T -> output: T",
       {{"int8|int32", "PRO-INT"}, {"int16", "EXT-INT16"}, movable.back()},
       check_concat,
       run_concat,
       {.attributes = {attr::kAxis},
        .traits = kAlongAxis | kNeverRounds,
        .range = range_of_concat}},
      {Op::kPad,
       "input1: T, padding: shape, const pad_const: T -> output: T",
       {integers, {"bool|int64|float8|float"}},
       check_pad,
       run_pad,
       {.traits = kPerImage | kNeverRounds, .range = range_of_pad}},
      {Op::kReshape,
       "input1: T, shape: shape -> output: T",
       any,
       check_reshape,
       run_copy,
       {.traits = kKeepsBytes | kNeverRounds, .range = as_first_input}},
      {Op::kReshapeBlockScaled,
       "input: T, input_scale?: Scale, new_value_shape: shape -> output: T, output_scale?: Scale",
       {{"mx float8_e8m0fnu"}, {"bool|int8|int16|int32|int64|float none"}},
       check_reshape_block_scaled,
       run_copy,
       {.needs = "1.1", .attributes = {attr::kBlockSize}, .range = any_value}},
      {Op::kReverse,
       "input1: T -> output: T",
       movable,
       check_reverse,
       run_reverse,
       {.attributes = {attr::kAxis}, .traits = kAlongAxis | kNeverRounds, .range = as_first_input}},
      // With to_end, which MLIR implies, a size of -1 takes all that follows the start.
      {Op::kSlice,
       "input1: T, start: shape, size: shape -> output: T",
       any,
       check_slice,
       run_slice,
       {.attributes = {attr::kToEnd}, .traits = kPerImage | kNeverRounds, .range = as_first_input}},
      {Op::kTile,
       "input1: T, multiples: shape -> output: T",
       movable,
       check_tile,
       run_tile,
       {.traits = kPerImage | kNeverRounds, .range = as_first_input}},
      {Op::kTranspose,
       "input1: T -> output: T",
       movable,
       check_transpose,
       run_transpose,
       {.attributes = {attr::kPerms}, .traits = kNeverRounds, .range = as_first_input}},
  };
}

}  // namespace assay::ops
