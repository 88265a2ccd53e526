#pragma once

#include <optional>

#include "fusion/quantized_arithmetic.h"
#include "fusion/stages.h"

namespace assay::fusion {

/// A SLICE by constants, of which a convolution is the only reader.
struct Crop {
  int node = graph::kNone;
  graph::ValueId whole = graph::kNone;
  Shape start;
};

/// The addition of another tensor of the same shape, and any CLAMP after that.
struct Residual : Stage {
  graph::ValueId other = graph::kNone;
  /// For int8. Either of its terms may be the other tensor.
  std::optional<QuantizedArithmetic> quantized;
  /// For floats.
  Bounds bounds;
};

/// A convolution or a matrix product with what surrounds it. Each stage reads the one before it
/// that is present, so a back end may stop after any of them.
struct Product {
  int node = graph::kNone;
  std::optional<Crop> crop;
  /// From int48 to int32 without scaling, which keeps the low bits as a 32-bit sum does.
  std::optional<RescaleStage> narrowing;
  /// With a scale for each output channel.
  std::optional<RescaleStage> rescale;
  /// Integers have these two only after `rescale`.
  std::optional<ClampStage> clamp;
  std::optional<Residual> residual;
};

/// For a MATMUL, a MATMUL_T or an operator with the trait kConvolution.
Product match_product(const Cover& cover, int index);

}  // namespace assay::fusion
