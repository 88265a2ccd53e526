#include "formats/tflite/window.h"

#include <algorithm>

#include "base/sizes.h"

namespace assay::formats::tflite {

Window place_window(const LayerLowering& layer, const Shape& shape,
                    const std::array<int64_t, 2>& kernel) {
  Window window{
      .stride = {layer.option("stride_h", 1), layer.option("stride_w", 1)},
      .dilation = {layer.option("dilation_h_factor", 1), layer.option("dilation_w_factor", 1)}};
  const auto& stated = layer.stated().padding;
  const bool same = static_cast<Padding>(layer.option("padding")) == Padding::kSame;
  for (int axis = 0; axis < 2; ++axis) {
    const int64_t input = shape[axis + 1], stride = window.stride[axis];
    expect(kernel[axis] > 0 && stride > 0 && window.dilation[axis] > 0,
           "the kernel size, stride and dilation must be positive, but are {}, {} and {}",
           kernel[axis], stride, window.dilation[axis]);
    const int64_t extent = checked_multiply(kernel[axis] - 1, window.dilation[axis]) + 1;
    int64_t output = divide_up(same ? input : std::max<int64_t>(input - extent + 1, 0), stride);
    if (stated) {
      const Shape& declared = layer.output().tensor().shape;
      expect(declared.size() == 4, "the output must have rank 4, but has {}", declared.size());
      output = declared[axis + 1];
    }
    expect(output > 0, "a window of {} does not fit into an input of {}", extent, input);
    const int64_t overhang = checked_add(checked_multiply(output - 1, stride), extent) - input;
    const int64_t before = stated ? (*stated)[axis] : std::max<int64_t>(overhang, 0) / 2;
    const int64_t after = overhang - before;
    window.pad.insert(window.pad.end(), {before, std::max<int64_t>(after, 0)});
    window.input_size[axis] = input + std::min<int64_t>(after, 0);
  }
  layer.derived().padding = {window.pad[0], window.pad[2]};
  return window;
}

}  // namespace assay::formats::tflite
