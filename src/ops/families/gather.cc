#include <algorithm>

#include "base/sizes.h"
#include "ops/families.h"
#include "ops/families/blocks.h"

namespace assay::ops {
namespace {

// The output's shape when each index takes `rows` rows.
Shape gathered_shape(const Check& check, size_t indices, int64_t rows) {
  check.expect_rank(0, 3);
  const Operand& values = check.input(0);
  check.expect_shape(indices, {values.dim(0), kUnknownDimension});
  return {values.dim(0), checked_multiply(check.input(indices).dim(1), rows), values.dim(2)};
}

// The row of `values`, counted over all batches, at which an index starts its `rows` rows.
int64_t indexed_row(const Call& call, const Operand& values, const Operand& indices, int64_t offset,
                    int64_t rows) {
  const int64_t index = indices.integer(offset), highest = values.dim(1) - rows;
  call.require(index >= 0 && index <= highest, "an index must be 0 to {}, but is {} at [{}, {}]",
               highest, index, offset / indices.dim(1), offset % indices.dim(1));
  return offset / indices.dim(1) * values.dim(1) + index;
}

void gather(const Call& call, size_t tensor, const Operand& indices, int64_t rows) {
  const Operand& values = call.input(tensor);
  const int64_t width = values.dim(2);
  for (int64_t i = 0; i < indices.size(); ++i) {
    const int64_t row = indexed_row(call, values, indices, i, rows);
    call.output(tensor).copy(i * rows * width, values, row * width, rows * width);
  }
}

void check_gather(Check& check) { check.infer(gathered_shape(check, 1, 1)); }

void run_gather(const Call& call) { gather(call, 0, call.input(1), 1); }

// If row_count arrives at run time, the declared output has to say what it will be.
int64_t row_count(const Site& site) {
  const Operand& indices = site.input(site.inputs().size() - 2);
  const Shape& output = site.output_type().shape;
  const bool declared = output.size() == 3 && output[1] >= 0 && indices.size() > 0;
  const int64_t implied = declared ? output[1] / indices.shape().back() : 0;
  const Operand& operand = site.inputs().back();
  const int64_t rows = operand.known() ? operand.integer(0) : implied;
  site.error_if(rows < 1, "row_count must be at least 1, but is {}", rows);
  site.error_if(declared && rows != implied, "row_count is {}, but the output is declared for {}",
                rows, implied);
  return rows;
}

Shape row_gathered_shape(const Check& check) {
  const size_t indices = check.inputs().size() - 2;
  check.expect_rank(indices, 2);
  check.expect_shape(indices + 1, {1});
  return gathered_shape(check, indices, row_count(check));
}

void check_row_gather(Check& check) { check.infer(row_gathered_shape(check)); }

void check_row_gather_block_scaled(Check& check) {
  infer_values_and_scales(check, row_gathered_shape(check), check.inputs().size() == 4);
}

void run_row_gather(const Call& call) {
  for (size_t tensor = 0; tensor < call.outputs().size(); ++tensor) {
    gather(call, tensor, call.input(call.outputs().size()), row_count(call));
  }
}

void check_scatter(Check& check) {
  check.expect_shape(2, gathered_shape(check, 1, 1));
  check.infer(check.input(0).shape());
}

// A flag for each row, to find an index that is repeated.
size_t scatter_scratch(const Site& site) { return site.input(0).dim(0) * site.input(0).dim(1); }

void run_scatter(const Call& call) {
  const Operand &indices = call.input(1), &output = call.output();
  auto* written = reinterpret_cast<bool*>(call.scratch());
  std::fill_n(written, scatter_scratch(call), false);
  output.assign(call.input(0));
  const int64_t width = output.dim(2);
  for (int64_t i = 0; i < indices.size(); ++i) {
    const int64_t row = indexed_row(call, output, indices, i, 1);
    call.require(!std::exchange(written[row], true),
                 "an index must not be repeated, but {} is, at [{}, {}]", indices.integer(i),
                 i / indices.dim(1), i % indices.dim(1));
    output.copy(row * width, call.input(2), i * width, width);
  }
}

Interval range_of_gather(Bounding& node) {
  node.expect(node.of(1).lies_in({0, node.input(0).dim(1) - 1}));
  // A table may be far larger than what is taken from it, and so is not looked through for a run.
  const bool is_large = node.input(0).size() > std::max<int64_t>(node.output_type().size(), 1024);
  return is_large && node.input(0).known() ? any_value(node) : node.of(0);
}

}  // namespace

std::vector<Operator> gather_operators() {
  const TypeRule any = {"bool|int8|int16|int32|int64|float8|float|scaled int32|int64", "1.1"};
  const std::vector<TypeRule> types = {
      {"int8|int16|int32 int32", "PRO-INT"}, {"float8|float int32"}, any};
  return {
      {Op::kGather,
       "values: T, indices: Index -> output: T",
       types,
       check_gather,
       run_gather,
       {.traits = kNeverRounds, .range = range_of_gather}},
      {Op::kRowGather,
       "values: T, indices: Index, const row_count: int32 -> output: T",
       {any},
       check_row_gather,
       run_row_gather},
      {Op::kRowGatherBlockScaled,
       "values: T, scales?: Scale, indices: Index, const row_count: int32 "
       "-> output: T, output_scales?: Scale",
       {{"mx float8_e8m0fnu int32|int64"}, {"bool|int8|int16|int32|int64|float none int32|int64"}},
       check_row_gather_block_scaled,
       run_row_gather,
       {.needs = "1.1", .attributes = {attr::kBlockSize}}},
      {Op::kScatter,
       "values_in: T, indices: Index, input: T -> values_out: T",
       types,
       check_scatter,
       run_scatter,
       {.traits = kNeverRounds, .scratch_bytes = scatter_scratch}},
  };
}

}  // namespace assay::ops
