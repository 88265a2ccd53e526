// What a tensor's integers mean while a model is lowered.
#pragma once

#include <vector>

#include "formats/tflite/model.h"
#include "ops/expression.h"

namespace assay::formats::tflite {

using ops::Expr;

/// Lowering computes with uint8 as the int8 that is 128 lower, so here its zero point is too.
class Encoding {
 public:
  explicit Encoding(const Tensor& tensor) : tensor_(&tensor) {}

  const Tensor& tensor() const { return *tensor_; }
  DType file_dtype() const { return tensor_->dtype; }
  /// The type that is computed with.
  DType dtype() const;

  /// Whether it has at most 16 bits, and a scale.
  bool is_quantized() const;
  bool is_per_channel() const { return tensor_->quantization.scales.size() > 1; }

  /// These throw GraphError on a scale that is missing or not positive, a wrong number of scales,
  /// or a zero point that the type cannot hold.
  float scale() const;
  /// One, or one for each of `channels`. They may be 0.
  const std::vector<float>& scales(int64_t channels) const;
  int64_t zero_point(size_t channel = 0) const;

  Range range() const;
  /// The integer that is nearest to `real` when divided in float32.
  int64_t quantize(float real) const;

 private:
  const Tensor* tensor_;
};

/// An input of a layer.
struct Input : Encoding {
  Expr value;

  /// The same encoding of other elements.
  Input with(const Expr& other) const { return {*this, other}; }
};

}  // namespace assay::formats::tflite
