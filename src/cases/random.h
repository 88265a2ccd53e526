#pragma once

#include <cstdint>
#include <memory>

#include "assay/tensor.h"

namespace assay::cases {

/// Makes up tensors. A seed gives the same ones on every platform.
class RandomTensors {
 public:
  explicit RandomTensors(uint64_t seed);
  ~RandomTensors();

  /// Floats are uniform from -1 to 1, and integers of up to 16 bits over their whole range. Wider
  /// ones stay small, since they are mostly indices and counts.
  Tensor next(DType dtype, const Shape& shape);

 private:
  struct Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace assay::cases
