// Checks for the *_BLOCK_SCALED operators, which take a block's scales as a tensor of its own.
#pragma once

#include "ops/check.h"

namespace assay::ops {

inline void expect_block_size(const Check& check, BlockSize wanted) {
  const BlockSize given = check.attributes().get(attr::kBlockSize);
  check.error_if(given != wanted, "block_size must be {}, but is '{}'",
                 attr::kBlockSizes[static_cast<size_t>(wanted)],
                 attr::kBlockSizes[static_cast<size_t>(given)]);
}

/// The shape of the scales for values of `shape`.
inline Shape check_blocks(const Check& check, const Shape& shape) {
  expect_block_size(check, BlockSize::k32);
  check.error_if(shape.empty() || shape.back() % graph::kBlockSize != 0,
                 "the last axis must hold whole blocks of 32, but the shape is {}",
                 graph::to_string(shape));
  return graph::scale_shape(shape);
}

/// The input after `values` holds its scales.
inline void check_scales(const Check& check, size_t values) {
  check.expect_shape(values + 1, check_blocks(check, check.input(values).shape()));
}

/// For operators whose outputs are the values and, if the inputs have them, the scales.
inline void infer_values_and_scales(Check& check, const Shape& shape, bool has_scales) {
  check.error_if(check.node().outputs.size() != (has_scales ? 2 : 1),
                 "there must be scales among both the inputs and the outputs, or neither");
  check.infer(shape);
  if (has_scales) {
    check_scales(check, 0);
    check.infer(check_blocks(check, shape), 1);
  } else {
    expect_block_size(check, BlockSize::k1);
  }
}

}  // namespace assay::ops
