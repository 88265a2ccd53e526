// It computes in float64, which holds every product and sum exactly.
#include "kernels/matmul/wide_matmul.h"

#include <algorithm>

#include "base/sizes.h"
#include "kernels/range_kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/matmul/wide_matmul.cc"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::kernels::HWY_NAMESPACE {
namespace {

using RealTag = hn::CappedTag<double, 8>;
constexpr int64_t kTileRows = 4;

int64_t tile_columns() { return 2 * static_cast<int64_t>(hn::Lanes(RealTag())); }

// As panels of [depth, tile_columns()].
void pack_right(const WideMatmul& matmul, const int16_t* right, double* packed) {
  const int64_t width = tile_columns();
  const int64_t depth_stride = matmul.transposed ? 1 : matmul.columns;
  const int64_t column_stride = matmul.transposed ? matmul.depth : 1;
  for (int64_t first = 0; first < matmul.columns; first += width) {
    for (int64_t k = 0; k < matmul.depth; ++k) {
      for (int64_t column = first; column < first + width; ++column) {
        *packed++ = right[k * depth_stride + std::min(column, matmul.columns - 1) * column_stride];
      }
    }
  }
}

// Of kTileRows rows and one panel, it stores the first `rows` and `columns`.
void multiply_tile(const WideMatmul& matmul, const double* left, const double* panel, int64_t rows,
                   int64_t columns, int64_t* output) {
  using Reals = hn::Vec<RealTag>;
  const RealTag d;
  const hn::RebindToSigned<RealTag> d64;
  const int64_t lanes = hn::Lanes(d);
  Reals a0 = hn::Zero(d), a1 = a0, b0 = a0, b1 = a0, c0 = a0, c1 = a0, d0 = a0, d1 = a0;
  const auto each_row = [&](const auto& visit) HWY_ATTR {
    visit(0, a0, a1);
    visit(1, b0, b1);
    visit(2, c0, c1);
    visit(3, d0, d1);
  };
  for (int64_t k = 0; k < matmul.depth; ++k, panel += 2 * lanes) {
    each_row([&](int64_t row, Reals& first, Reals& second) HWY_ATTR {
      const Reals x = hn::Set(d, left[row * matmul.depth + k]);
      first = hn::MulAdd(x, hn::LoadU(d, panel), first);
      second = hn::MulAdd(x, hn::LoadU(d, panel + lanes), second);
    });
  }
  each_row([&](int64_t row, const Reals& first, const Reals& second) HWY_ATTR {
    if (row >= rows) return;
    int64_t* y = output + row * matmul.columns;
    store(hn::ConvertTo(d64, first), d64, y, std::min(columns, lanes));
    if (columns > lanes) store(hn::ConvertTo(d64, second), d64, y + lanes, columns - lanes);
  });
}

// The rows are counted through the whole batch.
void multiply_rows(const WideMatmul& matmul, const Arguments& arguments, int64_t begin,
                   int64_t end) {
  const int64_t width = tile_columns();
  auto* left = reinterpret_cast<double*>(arguments.scratch);
  double* right = left + kTileRows * matmul.depth;
  std::fill(left, right, 0.0);
  for (int64_t row = begin, rows = 0; row < end; row += rows) {
    if (row == begin || row % matmul.rows == 0) {
      const int64_t start = row / matmul.rows * matmul.depth * matmul.columns;
      pack_right(matmul, static_cast<const int16_t*>(arguments.inputs[1]) + start, right);
    }
    rows = std::min({kTileRows, end - row, matmul.rows - row % matmul.rows});
    std::copy_n(static_cast<const int16_t*>(arguments.inputs[0]) + row * matmul.depth,
                rows * matmul.depth, left);
    int64_t* output = static_cast<int64_t*>(arguments.outputs[0]) + row * matmul.columns;
    for (int64_t column = 0; column < matmul.columns; column += width) {
      multiply_tile(matmul, left, right + column * matmul.depth, rows,
                    std::min(width, matmul.columns - column), output + column);
    }
  }
}

int64_t scratch_bytes(const WideMatmul& matmul) {
  return matmul.depth * (kTileRows + round_up(matmul.columns, tile_columns())) * sizeof(double);
}

RangeLoop<WideMatmul> multiply_loop() { return &multiply_rows; }

}  // namespace
}  // namespace assay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::kernels {

HWY_EXPORT(multiply_loop);
HWY_EXPORT(scratch_bytes);

std::unique_ptr<Kernel> make_wide_matmul(const WideMatmul& matmul, int threads) {
  if (matmul.depth >= 1 << 17) return nullptr;
  return make_range_kernel("wide_matmul", matmul, HWY_DYNAMIC_DISPATCH(multiply_loop)(),
                           matmul.batch * matmul.rows, divide_up(matmul.depth * matmul.columns, 4),
                           {HWY_DYNAMIC_DISPATCH(scratch_bytes)(matmul), threads});
}

}  // namespace assay::kernels
#endif
