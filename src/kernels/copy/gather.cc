#include "kernels/copy/gather.h"

#include <algorithm>
#include <cstring>

#include "kernels/range_kernel.h"

namespace assay::kernels {
namespace {

void gather_rows(const Gather& gather, const Arguments& arguments, int64_t begin, int64_t end) {
  const auto* values = static_cast<const std::byte*>(arguments.inputs[0]);
  const auto* indices = static_cast<const int32_t*>(arguments.inputs[1]);
  auto* output = static_cast<std::byte*>(arguments.outputs[0]);
  for (int64_t row = begin; row < end; ++row) {
    const int64_t index = std::clamp<int64_t>(indices[row], 0, gather.value_rows - 1);
    const int64_t source = row / gather.output_rows * gather.value_rows + index;
    std::memcpy(output + row * gather.row_bytes, values + source * gather.row_bytes,
                gather.row_bytes);
  }
}

void scatter_rows(const Gather& gather, const Arguments& arguments, int64_t begin, int64_t end) {
  const auto* values = static_cast<const std::byte*>(arguments.inputs[0]);
  const auto* indices = static_cast<const int32_t*>(arguments.inputs[1]);
  const auto* rows = static_cast<const std::byte*>(arguments.inputs[2]);
  auto* output = static_cast<std::byte*>(arguments.outputs[0]);
  const int64_t matrix_bytes = gather.value_rows * gather.row_bytes;
  for (int64_t n = begin; n < end; ++n) {
    std::byte* matrix = output + n * matrix_bytes;
    if (output != values) std::memcpy(matrix, values + n * matrix_bytes, matrix_bytes);
    for (int64_t row = n * gather.output_rows; row < (n + 1) * gather.output_rows; ++row) {
      const int64_t index = std::clamp<int64_t>(indices[row], 0, gather.value_rows - 1);
      std::memcpy(matrix + index * gather.row_bytes, rows + row * gather.row_bytes,
                  gather.row_bytes);
    }
  }
}

}  // namespace

std::unique_ptr<Kernel> make_scatter(const Gather& gather) {
  return make_range_kernel("scatter", gather, &scatter_rows, gather.batch,
                           gather.output_rows * gather.row_bytes);
}

std::unique_ptr<Kernel> make_gather(const Gather& gather) {
  return make_range_kernel("gather", gather, &gather_rows, gather.batch * gather.output_rows,
                           gather.row_bytes);
}

}  // namespace assay::kernels
