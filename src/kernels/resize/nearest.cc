#include <cstring>
#include <utility>

#include "kernels/range_kernel.h"
#include "kernels/resize/resize.h"

namespace assay::kernels {
namespace {

// A channel is a byte here, and an item is a row of the output.
void copy_rows(const Resize<int64_t>& resize, const Arguments& arguments, int64_t begin,
               int64_t end) {
  const int64_t pixel = resize.channels;
  const int64_t row_bytes = std::ssize(resize.columns) * pixel;
  const std::byte* previous = nullptr;
  for (int64_t row = begin; row < end; ++row) {
    const int64_t source_row = resize.first_row(row) + resize.row_tap(row);
    const auto* from = static_cast<const std::byte*>(arguments.inputs[0]) +
                       source_row * resize.input_width * pixel;
    auto* to = static_cast<std::byte*>(arguments.outputs[0]) + row * row_bytes;
    if (std::exchange(previous, from) == from) {
      std::memcpy(to, to - row_bytes, row_bytes);
      continue;
    }
    for (const int64_t column : resize.columns) {
      std::memcpy(to, from + column * pixel, pixel);
      to += pixel;
    }
  }
}

}  // namespace

std::unique_ptr<Kernel> make_nearest_resize(Resize<int64_t> resize, int64_t element_bytes) {
  resize.channels *= element_bytes;
  return make_range_kernel("resize_nearest", resize, &copy_rows, resize.output_rows(),
                           resize.row_length());
}

}  // namespace assay::kernels
