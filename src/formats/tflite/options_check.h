#pragma once

#include "formats/tflite/layer.h"

namespace assay::formats::tflite {

/// Refuses an option that has no meaning, or that contradicts the layer's tensors. Lowering takes
/// such facts from the tensors.
void check_options(const LayerLowering& layer);

}  // namespace assay::formats::tflite
