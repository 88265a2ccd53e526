#pragma once

#include <string>

#include "formats/tflite/model.h"

namespace assay::formats::tflite {

/// The file that `parse` reads as `model`, but for the stated parameters, which a file cannot hold.
/// Throws UnsupportedError on a tensor or an operator whose contents Assay does not keep.
std::string write(const Model& model);

}  // namespace assay::formats::tflite
