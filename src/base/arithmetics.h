#pragma once

#include <array>
#include <string_view>

#include "assay/options.h"

namespace assay {

/// In the order of the enumerators.
inline constexpr std::array<std::string_view, 5> kArithmeticNames = {
    "tflm", "litert", "single-rounding", "cmsis-nn", "tflm-2026.02"};

inline std::string_view name_of(Arithmetic arithmetic) {
  return kArithmeticNames.at(static_cast<size_t>(arithmetic));
}

}  // namespace assay
