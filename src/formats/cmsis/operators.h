#pragma once

#include <span>
#include <string_view>

#include "formats/cmsis/float_builder.h"
#include "formats/cmsis/layer_builder.h"

namespace assay::formats::cmsis {

template <class Builder>
struct VectorKind {
  std::string_view name;
  /// A folder with one of these macros is of this kind, unless it is of an earlier one.
  std::string_view macros;
  /// Where two kinds have the same macros, the words in a name that choose this one.
  std::string_view keywords;
  std::string_view tflite_name;
  void (*describe)(Builder&);
  /// The largest tolerance that a float32 and a float16 result get, however large the values are.
  double float32_ceiling = 0;
  double float16_ceiling = 0;
};

std::span<const VectorKind<LayerBuilder>> integer_operators();
std::span<const VectorKind<FloatBuilder>> float_operators();

/// The counts before and after each axis of images, which it adds to `shape`.
Shape read_padding(const TestData& data, Shape& shape);

}  // namespace assay::formats::cmsis
