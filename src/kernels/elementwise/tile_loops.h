// The loops over one tile of 32-bit values. A loop may read and write on to a multiple of
// Program::kMaxLanes, and `broadcast` may write that many more.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "kernels/element.h"
#include "kernels/elementwise/program.h"

namespace assay::kernels {

struct TileOperand {
  const int32_t* data;
  int64_t index_mask;  // All ones for a tile, and 0 for a constant.

  const int32_t* at(int64_t index) const { return data + (index & index_mask); }
};

struct TileOperation {
  Opcode opcode;
  int32_t immediate;
  std::array<TileOperand, 3> operands;
  int32_t* result;  // May be an operand.
  int64_t count;
};

using ComputeTile = void (*)(const TileOperation&);

ComputeTile choose_compute_tile();

/// An axis of the program's shape, and the distance between an input's elements along it.
struct BroadcastAxis {
  int64_t extent;
  int64_t stride;
};

struct TileTransfers {
  void (*load)(Element element, const void* from, int32_t* tile, int64_t count);
  void (*store)(Element element, const int32_t* tile, void* to, int64_t count);

  /// Widens one element into Program::kMaxLanes words.
  void (*repeat)(Element element, const void* from, int32_t* to);

  /// Fills `tile` with the elements from `start` of a broadcast input, which is a tile itself.
  /// There are two `axes` or more, innermost first. The first has a stride of 0 or 1.
  void (*broadcast)(std::span<const BroadcastAxis> axes, const int32_t* from, int64_t start,
                    int32_t* tile, int64_t count);
};

TileTransfers choose_tile_transfers();

}  // namespace assay::kernels
