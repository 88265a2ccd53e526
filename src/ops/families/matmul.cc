#include <algorithm>

#include "base/interrupt.h"
#include "ops/bounds.h"
#include "ops/families.h"
#include "ops/families/blocks.h"
#include "ops/families/broadcast.h"
#include "ops/families/numbers.h"
#include "ops/families/sum_ranges.h"

namespace assay::ops {
namespace {

// Whether the right-hand side is [.., C, W] or [.., W, C].
enum class Layout { kPlain, kTransposed };

std::span<const int64_t> batch_of(const Operand& matrices) {
  return std::span(matrices.shape()).first(matrices.rank() - 2);
}

void check_product(Check& check, size_t b_input, Layout layout) {
  check.expect_rank(0, 2, graph::kMaxRank);
  check.expect_rank(b_input, 2, graph::kMaxRank);
  const Operand &a = check.input(0), &b = check.input(b_input);
  const int64_t inner = b.dim(b.rank() - (layout == Layout::kPlain ? 2 : 1));
  const int64_t columns = b.dim(b.rank() - (layout == Layout::kPlain ? 1 : 2));
  check.error_if(a.shape().back() != inner,
                 "A and B must have the same inner dimension, but have {} and {}", a.shape().back(),
                 inner);
  const auto aligned_batch = [&](const Operand& matrices) {
    Shape batch(std::max(a.rank(), b.rank()) - matrices.rank(), 1);
    for (const int64_t dimension : batch_of(matrices)) batch.push_back(dimension);
    return batch;
  };
  Shape output = broadcast_shapes(check, aligned_batch(a), aligned_batch(b));
  if (a.rank() != 3 || b.rank() != 3 || a.dim(0) != b.dim(0)) check.needs("1.1");
  output.insert(output.end(), {a.dim(a.rank() - 2), columns});
  check.infer(output);
}

template <class Number>
void multiply_matrices(const Call& call, const Operand& a, int64_t a_zp, const Operand& b,
                       int64_t b_zp, Layout layout) {
  const DotProduct<Number> dot(call, a, a_zp, b, b_zp);
  const Operand& output = call.output();
  const int64_t rows = output.dim(output.rank() - 2), columns = output.shape().back();
  const int64_t inner = a.shape().back();
  for (int64_t n = 0, offset = 0; offset < output.size(); ++n) {
    const int64_t a_start = broadcast_offset(batch_of(output), batch_of(a), n) * rows * inner;
    const int64_t b_start = broadcast_offset(batch_of(output), batch_of(b), n) * columns * inner;
    for (int64_t h = 0; h < rows; ++h) {
      poll_interrupt();
      for (int64_t w = 0; w < columns; ++w) {
        const int64_t row = a_start + h * inner;
        output.set(offset++, layout == Layout::kPlain
                                 ? dot.accumulate(0, row, b_start + w, inner, columns)
                                 : dot.accumulate(0, row, b_start + w * inner, inner));
      }
    }
  }
}

template <Layout kLayout>
void check_matmul(Check& check) {
  check_zero_point(check, 2);
  check_zero_point(check, 3);
  check_product(check, 1, kLayout);
}

template <Layout kLayout>
void run_matmul(const Call& call) {
  with_number_type(call.output(), [&]<class Number>(Number) {
    multiply_matrices<Number>(call, call.input(0), zero_point(call, 2), call.input(1),
                              zero_point(call, 3), kLayout);
  });
}

void check_block_scaled_matmul(Check& check) {
  for (const size_t values : {0, 2}) {
    check.expect_rank(values, 3);
    check_scales(check, values);
  }
  const int64_t a_batch = check.input(0).dim(0), b_batch = check.input(2).dim(0);
  check.error_if(b_batch != a_batch && b_batch != 1, "B's batch must be 1 or A's, {}, but is {}",
                 a_batch, b_batch);
  check_product(check, 2, Layout::kTransposed);
}

void run_block_scaled_matmul(const Call& call) {
  multiply_matrices<double>(call, call.input(0).scaled_by(call.input(1)), 0,
                            call.input(2).scaled_by(call.input(3)), 0, Layout::kTransposed);
}

template <Layout kLayout>
Interval range_of_matmul(Bounding& node) {
  const Interval factors = node.of(0) - zero_point(node, 2);
  const WeightedSums sums{.weight_input = 1,
                          .weight_zero_point = zero_point(node, 3),
                          .depth = node.input(0).shape().back(),
                          .inner = kLayout == Layout::kPlain ? node.input(1).shape().back() : 1,
                          .bits = bits_of(node.output_type().dtype)};
  return node.input(0).is_float() ? any_value(node) : range_of_sums(node, factors, sums);
}

}  // namespace

std::vector<Operator> matmul_operators() {
  constexpr std::string_view kSignature =
      "A: A, B: B, const A_zp: A.element, const B_zp: B.element -> output: Out";
  return {
      {Op::kMatmul,
       kSignature,
       {{"int8 int8 int32", "PRO-INT"},
        {"int16 int16 int48"},
        {"float8_e4m3fn float8_e4m3fn float16"},
        {"float8_e5m2 float8_e5m2 float16"},
        {"float16 float16 float16|float32"},
        {"bfloat16 bfloat16 float32"},
        {"float32 float32 float32"},
        {"float8 float8 float16|float32", "1.1"}},
       check_matmul<Layout::kPlain>,
       run_matmul<Layout::kPlain>,
       {.range = range_of_matmul<Layout::kPlain>, .error_bound = bound_matrix_product}},
      {Op::kMatmulT,
       kSignature,
       {{"int8 int8 int32", "PRO-INT"},
        {"int16 int16 int48"},
        {"float16 float16 float16"},
        {"float8|bfloat16|scaled float8|float16|bfloat16|scaled bfloat16"},
        {"float16 float8|bfloat16|scaled bfloat16"},
        {"float8|float|scaled float8|float|scaled float32"}},
       check_matmul<Layout::kTransposed>,
       run_matmul<Layout::kTransposed>,
       {.needs = "1.1",
        .range = range_of_matmul<Layout::kTransposed>,
        .error_bound = bound_matrix_product}},
      {Op::kMatmulTBlockScaled,
       "A_data: In, A_scale: float8_e8m0fnu, B_data: In, B_scale: float8_e8m0fnu "
       "-> output_data: float32",
       {{"mx"}},
       check_block_scaled_matmul,
       run_block_scaled_matmul,
       {.needs = "1.1",
        .attributes = {attr::kBlockSize},
        .range = any_value,
        .error_bound = bound_block_scaled_product}},
  };
}

}  // namespace assay::ops
