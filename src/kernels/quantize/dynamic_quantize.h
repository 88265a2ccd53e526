#pragma once

#include <cstdint>
#include <memory>

#include "kernels/element.h"
#include "kernels/kernel.h"

namespace assay::kernels {

/// Puts each row of floats on its own DynamicGrid, and takes the grid's zero point off again.
struct DynamicQuantize {
  int64_t rows = 1;
  int64_t length = 1;
  /// The grid is symmetric for int8, and has a zero point for int16.
  Element output = Element::kInt8;
  /// For int8 with a zero point, which is then left in and is a third output, of int32.
  bool is_affine = false;
};

/// Input: the rows. Outputs: the steps, and each row's scale.
std::unique_ptr<Kernel> make_dynamic_quantize(const DynamicQuantize& quantize);

}  // namespace assay::kernels
