#pragma once

#include <string_view>

#include "base/bytes.h"
#include "formats/tflite/model.h"

namespace assay::formats::tflite {

inline constexpr std::string_view kFileIdentifier = "TFL3";

/// Constants point into `file`. Throws FileError on damage.
Model parse(const Bytes& file);

}  // namespace assay::formats::tflite
