#include "kernels/matmul/row_products.h"

#include <utility>

#include "kernels/range_kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/matmul/row_products.cc"
#include <hwy/foreach_target.h>

#include "kernels/conv/loops/words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::HWY_NAMESPACE {
namespace {

namespace words = conv::HWY_NAMESPACE;

// A row of the left operand, and how it meets values of the right one. Each 32-bit lane takes
// kPerLane values of both.
struct FloatRow {
  using Value = float;
  using Sum = float;
  static constexpr int64_t kPerLane = 1;

  HWY_INLINE FloatRow(const RowProducts& /*problem*/, const float* row, std::byte* /*scratch*/)
      : values(row) {}

  // Lanes along the depth, from `k` on.
  HWY_INLINE Floats add_along(Floats sum, int64_t k, const float* right, size_t count) const {
    return hn::MulAdd(load(FloatTag(), values + k, count), load(FloatTag(), right, count), sum);
  }

  // Lanes across the columns. `next` is where they are at depth k + 1.
  HWY_INLINE Floats add_across(Floats sum, int64_t k, const float* right, const float* /*next*/,
                               size_t count) const {
    return hn::MulAdd(hn::Set(FloatTag(), values[k]), load(FloatTag(), right, count), sum);
  }

  const float* values;
  float initial = 0;
};

// Its values lose their zero point as they are widened, and the other one goes into `initial`.
struct ByteRow {
  using Value = int8_t;
  using Sum = int32_t;
  static constexpr int64_t kPerLane = 2;

  HWY_INLINE ByteRow(const RowProducts& problem, const int8_t* row, std::byte* scratch)
      : values(reinterpret_cast<int16_t*>(scratch)) {
    const int64_t depth = problem.depth;
    const int32_t zero_point = problem.left_zero_point;
    uint32_t total = 0;
    for (int64_t k = 0; k < depth; ++k) {
      values[k] = static_cast<int16_t>(row[k] - zero_point);
      total += values[k];
    }
    values[depth] = 0;  // It completes a pair.
    initial = static_cast<int32_t>(total * -problem.right_zero_point);
  }

  HWY_INLINE Ints add_along(Ints sum, int64_t k, const int8_t* right, size_t count) const {
    const words::PairTag d;
    return words::add_pairs(
        sum, load(d, values + k, count),
        hn::PromoteTo(d, load(hn::Rebind<int8_t, decltype(d)>(), right, count)));
  }

  HWY_INLINE Ints add_across(Ints sum, int64_t k, const int8_t* right, const int8_t* next,
                             size_t count) const {
    const auto bytes = [](const auto* at) { return reinterpret_cast<const std::byte*>(at); };
    return words::add_pairs(sum, words::broadcast_word(words::PairTag(), bytes(values + k)),
                            words::interleave<int8_t>(bytes(right), bytes(next), count));
  }

  int16_t* values;
  int32_t initial;
};

// A column for each of the `sums`, whose lanes are added up at the end.
template <class Row, class... Sums>
HWY_INLINE void sum_along(const RowProducts& problem, const Row& row,
                          const typename Row::Value* right, typename Row::Sum* to, Sums... sums) {
  const hn::ScalableTag<typename Row::Sum> d;
  const int64_t step = Row::kPerLane * hn::Lanes(d), stride = problem.column_stride;
  const auto add = [&](int64_t k, size_t count) HWY_ATTR {
    int64_t column = 0;
    ((sums = row.add_along(sums, k, right + column++ * stride + k, count)), ...);
  };
  int64_t k = 0;
  for (; k + step <= problem.depth; k += step) add(k, step);
  if (k < problem.depth) add(k, problem.depth - k);
  const auto initial = hn::IfThenElseZero(hn::FirstN(d, 1), hn::Set(d, row.initial));
  ((*to++ = hn::ReduceSum(d, hn::Add(sums, initial))), ...);
}

// `count` columns for each of the `sums`.
template <class Row, class... Sums>
HWY_INLINE void sum_across(const RowProducts& problem, const Row& row,
                           const typename Row::Value* right, size_t count, typename Row::Sum* to,
                           Sums... sums) {
  const hn::ScalableTag<typename Row::Sum> d;
  const int64_t depth = problem.depth, stride = problem.depth_stride;
  for (int64_t k = 0; k < depth; k += Row::kPerLane) {
    const auto* at = right + k * stride;
    const int64_t below = k + 1 < depth ? stride : 0;
    ((sums = row.add_across(sums, k, at, at + below, count), at += count), ...);
  }
  ((store(sums, d, to, count), to += count), ...);
}

template <class Row>
HWY_FLATTEN void multiply_rows(const RowProducts& problem, const Arguments& arguments,
                               int64_t begin, int64_t end) {
  using Value = typename Row::Value;
  const hn::ScalableTag<typename Row::Sum> d;
  const int64_t lanes = hn::Lanes(d), columns = problem.columns;
  for (int64_t index = begin; index < end; ++index) {
    const Row row(problem, static_cast<const Value*>(arguments.inputs[0]) + index * problem.depth,
                  arguments.scratch);
    const Value* right =
        static_cast<const Value*>(arguments.inputs[1]) + problem.starts[index / problem.rows];
    auto* to = static_cast<typename Row::Sum*>(arguments.outputs[0]) + index * columns;
    int64_t c = 0;
    if (problem.column_stride == 1 && (columns > 1 || problem.depth_stride != 1)) {
      const auto s = hn::Set(d, row.initial);
      for (; c + 8 * lanes <= columns; c += 8 * lanes)
        sum_across(problem, row, right + c, lanes, to + c, s, s, s, s, s, s, s, s);
      for (; c + 4 * lanes <= columns; c += 4 * lanes)
        sum_across(problem, row, right + c, lanes, to + c, s, s, s, s);
      for (; c < columns; c += lanes)
        sum_across(problem, row, right + c, HWY_MIN(lanes, columns - c), to + c, s);
    } else {
      const auto s = hn::Zero(d);
      for (; c + 4 <= columns; c += 4)
        sum_along(problem, row, right + c * problem.column_stride, to + c, s, s, s, s);
      for (; c < columns; ++c)
        sum_along(problem, row, right + c * problem.column_stride, to + c, s);
    }
  }
}

RangeLoop<RowProducts> row_loop(Element element) {
  return element == Element::kInt8 ? &multiply_rows<ByteRow> : &multiply_rows<FloatRow>;
}

}  // namespace
}  // namespace assay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels {

HWY_EXPORT(row_loop);

std::unique_ptr<Kernel> make_row_products(RowProducts products, int threads) {
  const RangeLoop<RowProducts> loop = HWY_DYNAMIC_DISPATCH(row_loop)(products.element);
  const int64_t rows = products.rows * std::ssize(products.starts);
  const int64_t cost = products.depth * products.columns;
  const int64_t widened = products.element == Element::kInt8 ? 2 * (products.depth + 1) : 0;
  return make_range_kernel("row_products", std::move(products), loop, rows, cost,
                           {widened, threads});
}

}  // namespace assay::kernels
#endif
