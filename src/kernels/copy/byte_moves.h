// A PickBytes as shuffles of short vectors.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernels/copy/pick_bytes.h"

namespace assay::kernels {

/// What one chunk of an input row gives to one of an output row.
struct ByteMove {
  static constexpr int64_t kChunk = PickBytes::kLeastRowBytes;

  int64_t from;
  int64_t to;
  bool is_first;                      // For that chunk of the output.
  std::array<int8_t, kChunk> places;  // Negative where it gives nothing.
  std::array<int8_t, kChunk> constants;
};

struct ByteMoves {
  explicit ByteMoves(const PickBytes& pick);

  int64_t input_pitch;
  int64_t output_pitch;
  std::vector<ByteMove> moves;
};

}  // namespace assay::kernels
