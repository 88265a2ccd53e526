// TFLite's windows as TOSA's, which must end exactly at the end of the padded input.
#pragma once

#include <array>

#include "formats/tflite/layer.h"

namespace assay::formats::tflite {

struct Window {
  /// Rows, then columns; `pad` has the counts before and after each.
  Shape stride;
  Shape dilation;
  Shape pad;
  /// How much of the input any window reaches.
  std::array<int64_t, 2> input_size{};
};

/// From the layer's options, for images of `shape`.
Window place_window(const LayerLowering& layer, const Shape& shape,
                    const std::array<int64_t, 2>& kernel);

}  // namespace assay::formats::tflite
