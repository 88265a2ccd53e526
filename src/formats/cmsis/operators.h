#pragma once

#include <span>
#include <string_view>

#include "formats/cmsis/layer_builder.h"

namespace assay::formats::cmsis {

struct VectorKind {
  std::string_view name;
  /// A folder with one of these macros is of this kind, unless it is of an earlier one.
  std::string_view macros;
  /// Where two kinds have the same macros, the words in a name that choose this one.
  std::string_view keywords;
  std::string_view tflite_name;
  void (*describe)(LayerBuilder&);
};

std::span<const VectorKind> operators();

}  // namespace assay::formats::cmsis
