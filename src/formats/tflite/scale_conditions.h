// The tests of the rows in builds.cc that are about scales. Assay does not need what they demand.
#pragma once

#include "formats/tflite/build_conditions.h"

namespace assay::formats::tflite::conditions {

bool has_unfit_bias_scale(Layer layer);
bool changes_quantization(Layer layer);
bool has_unusual_output(Layer layer);
bool has_tiny_logits(Layer layer);
bool has_far_activation_bound(Layer layer);
bool scales_up_far(Layer layer);
bool has_large_multiplier(Layer layer);
bool has_extreme_argument(Layer layer);

}  // namespace assay::formats::tflite::conditions
