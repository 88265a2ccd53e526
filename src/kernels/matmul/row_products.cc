#include "kernels/matmul/row_products.h"

#include <array>
#include <utility>

#include "kernels/prefetch.h"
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

// The rows of a cache are short and far apart, which hides from the CPU that they come in order. So
// each matrix fetches the next one, which lies `ahead` of it.
template <class Value>
HWY_INLINE void fetch(const Value* row, size_t count) {
  constexpr size_t kPerLine = kAlignment / sizeof(Value);
  for (size_t i = 0; i < HWY_MIN(count, 4 * kPerLine); i += kPerLine) prefetch_line(row + i);
}

template <class Value>
void fetch_first_matrix(const RowProducts& problem, const Value* right) {
  constexpr int64_t kMostRows = 256;
  const bool is_across = problem.is_across();
  const int64_t stride = is_across ? problem.depth_stride : problem.column_stride;
  for (int64_t row = 0; row < HWY_MIN(is_across ? problem.depth : problem.columns, kMostRows);
       ++row)
    fetch(right + row * stride, is_across ? problem.columns : problem.depth);
}

// Stores `initial` plus the sum of each vector's lanes.
template <class Sum, class V>
HWY_INLINE void store_totals(Sum initial, Sum* to, V a, V b, V c, V e) {
  const hn::ScalableTag<Sum> d;
  const auto fold = [](auto tag, V left, V right) HWY_ATTR {
    const auto x = hn::BitCast(tag, left), y = hn::BitCast(tag, right);
    return hn::Add(hn::BitCast(decltype(d)(), hn::InterleaveLower(tag, x, y)),
                   hn::BitCast(decltype(d)(), hn::InterleaveUpper(tag, x, y)));
  };
  HWY_ALIGN Sum blocks[hn::MaxLanes(d)];
  hn::Store(fold(hn::ScalableTag<uint64_t>(), fold(d, a, b), fold(d, c, e)), d, blocks);
  const hn::FixedTag<Sum, 4> block;
  auto totals = hn::Set(block, initial);
  for (size_t i = 0; i < hn::Lanes(d); i += 4)
    totals = hn::Add(totals, hn::Load(block, blocks + i));
  hn::StoreU(totals, block, to);
}

template <class Row, class V, class... More>
HWY_INLINE void store_fours(const Row* row, typename Row::Sum* to, int64_t pitch, V a, V b, V c,
                            V e, More... more) {
  store_totals(row->initial, to, a, b, c, e);
  if constexpr (sizeof...(more) > 0) store_fours(row + 1, to + pitch, pitch, more...);
}

// The `sums` are those of kColumns for each row in turn. Their lanes are added up at the end.
template <int kColumns, class Row, size_t... kIndex, class... Sums>
HWY_INLINE void sum_along(const RowProducts& problem, const Row* rows, int64_t ahead,
                          const typename Row::Value* right, typename Row::Sum* to,
                          std::index_sequence<kIndex...> /*indices*/, Sums... sums) {
  const hn::ScalableTag<typename Row::Sum> d;
  const int64_t step = Row::kPerLane * hn::Lanes(d), stride = problem.column_stride;
  const auto add = [&](int64_t k, size_t count) HWY_ATTR {
    ((sums = words::opaque(rows[kIndex / kColumns].add_along(
          sums, k, right + kIndex % kColumns * stride + k, count))),
     ...);
  };
  for (int column = 0; column < kColumns; ++column)
    fetch(right + ahead + column * stride, problem.depth);
  int64_t k = 0;
  for (; k + step <= problem.depth; k += step) add(k, step);
  if (k < problem.depth) add(k, problem.depth - k);
  if constexpr (kColumns == 4) {
    store_fours(rows, to, problem.columns, sums...);
  } else {
    ((to[kIndex * problem.columns] = hn::ReduceSum(
          d,
          hn::Add(sums, hn::IfThenElseZero(hn::FirstN(d, 1), hn::Set(d, rows[kIndex].initial))))),
     ...);
  }
}

// The `sums` are those of kRows for each `count` columns in turn.
template <int kRows, class Row, size_t... kIndex, class... Sums>
HWY_INLINE void sum_across(const RowProducts& problem, const Row* rows, int64_t ahead,
                           const typename Row::Value* right, size_t count, typename Row::Sum* to,
                           std::index_sequence<kIndex...> /*indices*/, Sums... sums) {
  const hn::ScalableTag<typename Row::Sum> d;
  const int64_t depth = problem.depth, stride = problem.depth_stride;
  for (int64_t k = 0; k < depth; k += Row::kPerLane) {
    const auto* at = right + k * stride;
    const auto* next = at + (k + 1 < depth ? stride : 0);
    for (int i = 0; i < Row::kPerLane; ++i)
      fetch(at + ahead + i * stride, sizeof...(sums) / kRows * count);
    ((sums = words::opaque(rows[kIndex % kRows].add_across(sums, k, at + kIndex / kRows * count,
                                                           next + kIndex / kRows * count, count))),
     ...);
  }
  (store(sums, d, to + kIndex % kRows * problem.columns + kIndex / kRows * count, count), ...);
}

template <int kColumns, class Row, size_t... kIndex>
HWY_INLINE void sum_along(const RowProducts& problem, const Row* rows, int64_t ahead,
                          const typename Row::Value* right, typename Row::Sum* to,
                          std::index_sequence<kIndex...> indices) {
  sum_along<kColumns>(
      problem, rows, ahead, right, to, indices,
      (static_cast<void>(kIndex), hn::Zero(hn::ScalableTag<typename Row::Sum>()))...);
}

template <int kRows, class Row, size_t... kIndex>
HWY_INLINE void sum_across(const RowProducts& problem, const Row* rows, int64_t ahead,
                           const typename Row::Value* right, size_t count, typename Row::Sum* to,
                           std::index_sequence<kIndex...> indices) {
  sum_across<kRows>(problem, rows, ahead, right, count, to, indices,
                    hn::Set(hn::ScalableTag<typename Row::Sum>(), rows[kIndex % kRows].initial)...);
}

// Rows from `first` on, which meet the same matrix and share its loads.
template <class Row, size_t... kRow>
HWY_NOINLINE HWY_FLATTEN void multiply_rows(const RowProducts& problem, const Arguments& arguments,
                                            int64_t first, int64_t ahead) {
  using Value = typename Row::Value;
  constexpr int kRows = sizeof...(kRow);
  const int64_t lanes = hn::Lanes(IntTag()), columns = problem.columns;
  const Row rows[] = {
      Row(problem, static_cast<const Value*>(arguments.inputs[0]) + (first + kRow) * problem.depth,
          arguments.scratch + kRow * problem.widened_bytes())...};
  const Value* right =
      static_cast<const Value*>(arguments.inputs[1]) + problem.starts[first / problem.rows];
  auto* to = static_cast<typename Row::Sum*>(arguments.outputs[0]) + first * columns;
  int64_t c = 0;
  if (problem.is_across()) {
    for (; kRows == 1 && c + 8 * lanes <= columns; c += 8 * lanes)
      sum_across<kRows>(problem, rows, ahead, right + c, lanes, to + c,
                        std::make_index_sequence<kRows == 1 ? 8 : kRows>());
    for (; c + 4 * lanes <= columns; c += 4 * lanes)
      sum_across<kRows>(problem, rows, ahead, right + c, lanes, to + c,
                        std::make_index_sequence<4 * kRows>());
    for (; c < columns; c += lanes)
      sum_across<kRows>(problem, rows, ahead, right + c, HWY_MIN(lanes, columns - c), to + c,
                        std::make_index_sequence<kRows>());
  } else {
    for (; c + 4 <= columns; c += 4)
      sum_along<4>(problem, rows, ahead, right + c * problem.column_stride, to + c,
                   std::make_index_sequence<4 * kRows>());
    for (; c < columns; ++c)
      sum_along<1>(problem, rows, ahead, right + c * problem.column_stride, to + c,
                   std::make_index_sequence<kRows>());
  }
}

// Heads of attention often share their keys and values.
template <class Row>
void multiply_range(const RowProducts& problem, const Arguments& arguments, int64_t begin,
                    int64_t end) {
  constexpr std::array kLoops = {multiply_rows<Row, 0>, multiply_rows<Row, 0, 1>,
                                 multiply_rows<Row, 0, 1, 2>};
  static_assert(kLoops.size() == RowProducts::kMostSharingRows);
  const auto start = [&](int64_t row) { return problem.starts[row / problem.rows]; };
  fetch_first_matrix(problem,
                     static_cast<const typename Row::Value*>(arguments.inputs[1]) + start(begin));
  while (begin < end) {
    int64_t rows = 1;
    while (rows < RowProducts::kMostSharingRows && begin + rows < end &&
           start(begin + rows) == start(begin))
      ++rows;
    kLoops[rows - 1](problem, arguments, begin,
                     start(HWY_MIN(begin + rows, end - 1)) - start(begin));
    begin += rows;
  }
}

RangeLoop<RowProducts> row_loop(Element element) {
  return element == Element::kInt8 ? &multiply_range<ByteRow> : &multiply_range<FloatRow>;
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
  const int64_t widened = RowProducts::kMostSharingRows * products.widened_bytes();
  return make_range_kernel("row_products", std::move(products), loop, rows, cost,
                           {widened, threads});
}

}  // namespace assay::kernels
#endif
